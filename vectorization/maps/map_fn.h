#ifndef HOIST_VECTORIZATION_MAPS_MAP_FN_H_
#define HOIST_VECTORIZATION_MAPS_MAP_FN_H_

#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/vectorization/engine/engine.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

// If the While `loop` of `graph`, whose types have been inferred, is a map,
// replaces it by its batched body, unless that would gain nothing. The nodes
// that stacked its lists keep their names, as Identity nodes, and the loop
// becomes a NoOp. The caller must remove the nodes that this adds to `dead`.
absl::Status HoistWhile(Engine& engine, Graph& graph, const Uses& uses,
                        Node& loop, bool in_frames, LoopReport& report,
                        std::vector<Node*>& dead);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_MAP_FN_H_
