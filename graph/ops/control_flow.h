// One view of the many ops that call functions.

#ifndef HOIST_GRAPH_OPS_CONTROL_FLOW_H_
#define HOIST_GRAPH_OPS_CONTROL_FLOW_H_

#include <cstdint>
#include <vector>

#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {

inline NodeKind KindOf(const Node& node) {
  return node.op->is_function ? NodeKind::kCall : TraitsOf(node).kind;
}

// The functions that `node` may run: for a While its condition and body, and
// for an If its branches for true and for false.
std::vector<FunctionRef> CalleesOf(const Node& node);

// Whether the graph has version 1 control flow.
bool HasFrames(const Graph& graph);

// Whether XLA must compile what `call` runs, which is `function`.
bool MustCompile(const Node& call, const Graph& function);

// Whether the function stands for an interface. TensorFlow and its exporters
// may then run something else in its place, so a call to it must stay one.
bool ImplementsInterface(const Graph& function);

// Whether the user has replaced the gradient of `node`.
bool HasGradientOverride(const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_CONTROL_FLOW_H_
