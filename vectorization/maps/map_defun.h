#ifndef HOIST_VECTORIZATION_MAPS_MAP_DEFUN_H_
#define HOIST_VECTORIZATION_MAPS_MAP_DEFUN_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// Replaces the MapDefun `node` of `graph`, whose types have been inferred, by
// its batched body, unless that would gain nothing. The node keeps its name and
// outputs, as an Identity or IdentityN. `in_frames` says that the graph has
// version 1 control flow.
absl::Status HoistMapDefun(Engine& engine, Graph& graph, Node& node,
                           bool in_frames, LoopReport& report);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_MAP_DEFUN_H_
