#include "hoist/graph/ops/control_flow.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {

std::vector<FunctionRef> CalleesOf(const Node& node) {
  if (node.op->is_function) return {{node.op->name, node.attrs}};
  std::vector<FunctionRef> callees;
  for (const AttrSignature& attr : node.op->attrs) {
    if (attr.kind == "func") {
      FunctionRef callee = node.Attr<FunctionRef>(attr.name);
      if (!callee.name.empty()) callees.push_back(std::move(callee));
    } else if (attr.kind == "list(func)") {
      for (FunctionRef& callee :
           node.Attr<std::vector<FunctionRef>>(attr.name)) {
        callees.push_back(std::move(callee));
      }
    }
  }
  return callees;
}

bool HasFrames(const Graph& graph) {
  return std::ranges::any_of(graph.nodes(), [](const Node* node) {
    return TraitsOf(*node).Has(OpRole::kOpensFrame);
  });
}

bool MustCompile(const Node& call, const Graph& function) {
  return call.attrs.Get<bool>("_XlaMustCompile") ||
         function.attrs.Get<bool>("_XlaMustCompile");
}

bool ImplementsInterface(const Graph& function) {
  return function.attrs.Find("api_implements") != nullptr ||
         function.attrs.Find("_implements") != nullptr;
}

bool HasGradientOverride(const Node& node) {
  const AttrValue* gradient = node.attrs.Find("_gradient_op_type");
  // tf.function marks its calls too, with the gradient that they have anyway.
  return gradient != nullptr &&
         !gradient->Get<std::string>().starts_with("PartitionedCall");
}

}  // namespace hoist
