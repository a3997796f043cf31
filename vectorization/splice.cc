#include "hoist/vectorization/splice.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/graph/status_macros.h"

namespace hoist {
namespace {

bool IsRef(Value value) {
  return std::ranges::any_of(value.node()->op->outputs, &ArgSignature::is_ref);
}

}  // namespace

absl::Status ReportBody(const BatchedFunction& body, LoopReport& report) {
  AddToReport(body, report);
  if (body.has_loop() && body.hoisted_work == 0)
    return absl::UnimplementedError("nothing in it can be hoisted");
  return absl::OkStatus();
}

Splice::Splice(Module& module, Graph& graph, Node& loop, bool in_frames)
    : b_(module, graph, loop.name),
      loop_(loop),
      first_(graph.size()),
      in_frames_(in_frames),
      inputs_(loop.inputs.begin(), loop.inputs.end()) {
  // In version 1 control flow, a node belongs where its inputs do. And a
  // reference must be read once, as the loop read it.
  if (!in_frames && loop.control_inputs.empty() &&
      std::ranges::none_of(inputs_, IsRef))
    return;
  gate_ = b_.Op("IdentityN", inputs_).node();
  if (gate_ == nullptr) return;
  gate_->control_inputs = loop.control_inputs;
  for (int i = 0; i < inputs_.size(); ++i) inputs_[i] = gate_->output(i);
}

Splice::~Splice() {
  if (!replaced_) b_.graph().Truncate(first_);
}

absl::Status Splice::Replace(const std::vector<Value>& outputs) {
  HOIST_RETURN_IF_ERROR(b_.status());
  for (Node* node : b_.graph().nodes().subspan(first_)) {
    if (node->device.empty()) node->device = loop_.device;
    if (gate_ != nullptr && node->inputs.empty() &&
        (in_frames_ || !node->Is("Const")))
      node->control_inputs.push_back(gate_);
  }
  // Whatever led to an input ran, even if the body has no use for it.
  for (const Value input : inputs_) {
    if (!input.node()->inputs.empty() ||
        !input.node()->control_inputs.empty() ||
        input.node()->op->is_stateful) {
      controls_.push_back(input.node());
    }
  }

  // TensorFlow's own inference may know less of the batched ops than it did of
  // the loop.
  std::vector<Shape> shapes(loop_.num_outputs());
  std::ranges::transform(loop_.types, shapes.begin(), &TensorType::shape);
  AttrMap attrs = {{"_output_shapes", shapes}};
  attrs.Set("T", outputs.size() == 1 ? AttrValue(outputs[0].dtype())
                                     : AttrValue(DTypesOf(outputs)));
  if (const AttrValue* colocation = loop_.attrs.Find("_class"))
    attrs.Set("_class", *colocation);
  loop_.op = &b_.module().Op(outputs.size() == 1 ? "Identity" : "IdentityN");
  loop_.attrs = std::move(attrs);
  loop_.inputs.assign(outputs.begin(), outputs.end());
  loop_.control_inputs = std::move(controls_);
  b_.graph().modified = replaced_ = true;
  return absl::OkStatus();
}

}  // namespace hoist
