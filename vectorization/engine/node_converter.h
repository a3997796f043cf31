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

// Whether an exporter has no kernel for the op. If it took the node at all, it
// fused it with its neighbours, as it does the Erf of a GELU.
bool IsPartOfIdiom(const Target& target, const Node& node);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_NODE_CONVERTER_H_
