#ifndef HOIST_VECTORIZATION_ENGINE_BATCH_BODY_H_
#define HOIST_VECTORIZATION_ENGINE_BATCH_BODY_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// Batches `body`, which need not be in the module. An error is the reason why
// it has to run row by row.
absl::StatusOr<std::unique_ptr<BatchedFunction>> BatchBody(
    Engine& engine, const Graph& body, const BatchRequest& request);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_BATCH_BODY_H_
