// Other ways to write an op, for a target that lacks it.

#ifndef HOIST_GRAPH_REWRITE_LOWERINGS_H_
#define HOIST_GRAPH_REWRITE_LOWERINGS_H_

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// Adds legal nodes that compute exactly what `node` would, which has its types
// and is in no graph. If there are none, it returns null and changes nothing.
Value Lower(const Builder& b, const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_LOWERINGS_H_
