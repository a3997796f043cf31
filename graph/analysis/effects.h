#ifndef HOIST_GRAPH_ANALYSIS_EFFECTS_H_
#define HOIST_GRAPH_ANALYSIS_EFFECTS_H_

#include "hoist/graph/ops/effects.h"

namespace hoist {

class Graph;
class Module;
struct Node;

// Those of the functions that it calls included.
Effects EffectsOf(Module& module, const Node& node);
// Of all the nodes together.
Effects EffectsOf(Module& module, const Graph& graph);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_EFFECTS_H_
