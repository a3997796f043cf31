// Nodes that only hand on values, or wait.

#ifndef HOIST_GRAPH_MODULE_FORWARDING_H_
#define HOIST_GRAPH_MODULE_FORWARDING_H_

#include <string>
#include <vector>

#include "hoist/graph/module/module.h"

namespace hoist {

// Adds an Identity of `value`, or a NoOp, that waits for `controls`.
Value AddIdentity(Module& module, Graph& graph, std::string name, Value value,
                  std::vector<Node*> controls = {});
Node* AddNoOp(Module& module, Graph& graph, std::string name,
              std::vector<Node*> controls);

// Turns `node` into a NoOp, Identity or IdentityN that gives `outputs`, once
// `controls` and its own control inputs have run.
void Forward(Module& module, Node& node, const std::vector<Value>& outputs,
             const std::vector<Node*>& controls);

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_FORWARDING_H_
