#include "hoist/graph/module/forwarding.h"

#include <string>
#include <utility>
#include <vector>

namespace hoist {

Value AddIdentity(Module& module, Graph& graph, std::string name, Value value,
                  std::vector<Node*> controls) {
  return graph
      .Add({.name = std::move(name),
            .op = &module.Op("Identity"),
            .inputs = {value},
            .control_inputs = std::move(controls),
            .attrs = {{"T", value.dtype()}},
            .types = {value.type()},
            .generated = true})
      ->output(0);
}

Node* AddNoOp(Module& module, Graph& graph, std::string name,
              std::vector<Node*> controls) {
  return graph.Add({.name = std::move(name),
                    .op = &module.Op("NoOp"),
                    .control_inputs = std::move(controls),
                    .generated = true});
}

void Forward(Module& module, Node& node, const std::vector<Value>& outputs,
             const std::vector<Node*>& controls) {
  AttrMap attrs;
  if (const AttrValue* colocation = node.attrs.Find("_class"))
    attrs.Set("_class", *colocation);
  node.types.resize(outputs.size());
  if (!outputs.empty()) {
    // TensorFlow's own inference may know less of the batched ops than it did
    // of the loop.
    attrs.Set("_output_shapes", ShapesOf(node.output(0).outputs()));
    attrs.Set("T", outputs.size() == 1 ? AttrValue(outputs[0].dtype())
                                       : AttrValue(DTypesOf(outputs)));
  }
  node.op = &module.Op(outputs.empty()       ? "NoOp"
                       : outputs.size() == 1 ? "Identity"
                                             : "IdentityN");
  node.attrs = std::move(attrs);
  node.inputs.assign(outputs.begin(), outputs.end());
  node.control_inputs.insert(node.control_inputs.end(), controls.begin(),
                             controls.end());
}

}  // namespace hoist
