// Which functions call which.

#ifndef HOIST_GRAPH_MODULE_CALL_GRAPH_H_
#define HOIST_GRAPH_MODULE_CALL_GRAPH_H_

#include <vector>

#include "hoist/graph/module/module.h"

namespace hoist {

// The top graph and the functions in use, each after all that it calls, unless
// they call it too.
std::vector<Graph*> CalleesFirst(Module& module);

// The functions that `node` refers to, as far as they have a body.
std::vector<Graph*> CalledGraphs(Module& module, const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_CALL_GRAPH_H_
