#ifndef HOIST_VECTORIZATION_CONVERSION_BATCHER_H_
#define HOIST_VECTORIZATION_CONVERSION_BATCHER_H_

#include "absl/status/statusor.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

// What a conversion can ask of the engine.
class Batcher {
 public:
  virtual ~Batcher() = default;

  // The result lives as long as this does. An error is the reason why the
  // function has to be called row by row.
  virtual absl::StatusOr<const BatchedFunction*> BatchFunction(
      const FunctionRef& function, BatchRequest request) = 0;

  virtual Module& module() const = 0;
  virtual const Converters& converters() const = 0;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_BATCHER_H_
