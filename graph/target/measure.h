#ifndef HOIST_GRAPH_TARGET_MEASURE_H_
#define HOIST_GRAPH_TARGET_MEASURE_H_

#include <vector>

#include "absl/types/span.h"
#include "hoist/graph/ir/tensor_type.h"
#include "hoist/graph/target/amount.h"

namespace hoist {

// The sizes of tensors, in terms of the symbols that a function's parameters
// have.
class Measure {
 public:
  explicit Measure(absl::Span<const TensorType> parameters);

  Amount Elements(absl::Span<const Dim> dims) const;
  Amount Elements(const Shape& shape) const;
  // Nothing for a handle.
  Amount Bytes(const TensorType& type) const;

 private:
  std::vector<Dim> symbols_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_MEASURE_H_
