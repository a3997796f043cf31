// What a graph says about where its nodes run.

#ifndef HOIST_GRAPH_ANALYSIS_PLACEMENT_H_
#define HOIST_GRAPH_ANALYSIS_PLACEMENT_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Whether the node asks for no device, or for one that may be a CPU.
bool MayRunOnCpu(const Node& node);

// Whether the node is marked as part of a cluster that XLA compiles.
bool IsForXla(const Node& node);

// The nodes that others want to share a device with.
std::vector<Node*> ColocationTargets(const Graph& graph);

// The functions that XLA compiles, for one of their callers at least.
absl::flat_hash_set<const Graph*> CompiledByXla(Module& module);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_PLACEMENT_H_
