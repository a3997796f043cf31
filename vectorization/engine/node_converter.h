// Finding the converter of one node, running it and checking what it returns.

#ifndef HOIST_VECTORIZATION_ENGINE_NODE_CONVERTER_H_
#define HOIST_VECTORIZATION_ENGINE_NODE_CONVERTER_H_

#include "absl/status/status.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// Emits into `graph`, which is as it was after a failure. The error says why
// the node stays in a loop. If given, `own` stands for the converter of its op.
absl::StatusOr<Converted> ConvertNode(const Engine& engine, Graph& graph,
                                      const Site& site,
                                      const LiftingConverter& own = nullptr);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_NODE_CONVERTER_H_
