#ifndef HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_
#define HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_

#include "absl/status/statusor.h"
#include "hoist/vectorization/conversion/parts.h"
#include "hoist/vectorization/engine/engine.h"
#include "hoist/vectorization/schedule/trial.h"

namespace hoist {

// Converts `source` node by node. That has its types and is in order. Adds to
// `directions` the nodes that turn out to have to stay.
absl::StatusOr<Trial> BatchNodes(Engine& engine, Graph source,
                                 const BatchRequest& request,
                                 Directions& directions);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_BODY_BATCHER_H_
