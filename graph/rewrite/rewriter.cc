#include "hoist/graph/rewrite/rewriter.h"

#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/replacements.h"

namespace hoist {

absl::Status Rewriter::Forward(const std::vector<Value>& outputs,
                               const std::vector<Node*>& controls) {
  HOIST_RETURN_IF_ERROR(Commit());
  InheritDevice();
  hoist::Forward(module(), old_, outputs, controls);
  return absl::OkStatus();
}

absl::Status Rewriter::Replace(Node& successor, absl::Span<const Value> outputs,
                               Replacements& replacements) {
  HOIST_RETURN_IF_ERROR(Commit());
  InheritDevice();
  if (attempt_.Added(&successor)) successor.name = old_.name;
  for (int i = 0; i < outputs.size(); ++i) {
    if (!outputs[i] || !attempt_.Added(outputs[i].node())) continue;
    // More may be known of the old output than inference finds of the new.
    Shape& shape = outputs[i].node()->types[outputs[i].index()].shape;
    shape = Merge(old_.types[i].shape, shape);
  }
  replacements.Add(old_, successor, outputs);
  return absl::OkStatus();
}

absl::Status Rewriter::Become(const Node& model) {
  HOIST_RETURN_IF_ERROR(Commit());
  old_.op = model.op;
  old_.inputs = model.inputs;
  old_.attrs = model.attrs;
  old_.control_inputs.insert(old_.control_inputs.end(),
                             model.control_inputs.begin(),
                             model.control_inputs.end());
  return absl::OkStatus();
}

absl::Status Rewriter::Commit() {
  HOIST_RETURN_IF_ERROR(status());
  attempt_.Commit();
  graph().modified = true;
  return absl::OkStatus();
}

void Rewriter::InheritDevice() {
  for (Node* node : added()) {
    if (node->device.empty()) node->device = old_.device;
  }
}

Value OpLike(Builder& b, const Node& model, const Operands& inputs) {
  AttrMap attrs = model.attrs;
  attrs.Erase("_output_shapes");
  return b.Op(model.op->name, inputs, std::move(attrs));
}

}  // namespace hoist
