#include "hoist/graph/rewrite/copier.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {

bool IsFolded(Module& module, const Node& node) {
  return !node.types.empty() && !node.is_parameter() &&
         std::ranges::all_of(
             node.types,
             [](const TensorType& type) { return type.Ints().has_value(); }) &&
         EffectsOf(module, node).is_pure();
}

void Copier::AddParameters(absl::Span<const Value> values) {
  for (const Value value : values)
    Map(value, graph_.AddParameter(value.node()->name, value.type()));
}

Value Copier::Find(Value value) {
  if (!IsKnown(value)) return values_.at(value);
  Builder b(module_, graph_, value.node()->name);
  return KnownConstant(b, value.type());
}

std::vector<Value> Copier::Find(absl::Span<const Value> values) {
  std::vector<Value> found;
  found.reserve(values.size());
  for (const Value value : values) found.push_back(Find(value));
  return found;
}

Node* Copier::Find(const Node* node) const {
  const auto copy = nodes_.find(node);
  return copy != nodes_.end() ? copy->second : nullptr;
}

std::vector<Node*> Copier::Find(absl::Span<Node* const> controls) const {
  std::vector<Node*> found;
  for (const Node* control : controls) {
    Node* copy = Find(control);
    if (copy != nullptr && std::ranges::count(found, copy) == 0)
      found.push_back(copy);
  }
  return found;
}

Node* Copier::Copy(Node& node) {
  if (IsFolded(module_, node)) {
    return nodes_[&node] =
               AddNoOp(module_, graph_, node.name, Find(node.control_inputs));
  }
  Node copy = node;
  for (Value& input : copy.inputs) input = Find(input);
  copy.control_inputs = Find(node.control_inputs);
  Node* added = nodes_[&node] = graph_.Add(std::move(copy));
  for (int i = 0; i < node.num_outputs(); ++i)
    Map(node.output(i), added->output(i));
  return added;
}

void Copier::CopyControlOutputs(const Graph& source) {
  std::vector<Node*> awaited;
  awaited.reserve(source.control_outputs.size());
  for (const ControlOutput& output : source.control_outputs)
    awaited.push_back(output.node);
  for (Node* node : Find(awaited)) graph_.control_outputs.push_back({"", node});
}

}  // namespace hoist
