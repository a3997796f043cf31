#ifndef HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_
#define HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_

#include <memory>

#include "absl/status/statusor.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// Converts `body` node by node, from its parameters forwards. What follows a
// node that cannot be converted is converted too, as a user of a leftover loop.
absl::StatusOr<std::unique_ptr<BatchedFunction>> BatchBody(
    Engine& engine, const Graph& body, const BatchRequest& request);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_
