#include "hoist/graph/rewrite/replacements.h"

namespace hoist {

void Replacements::Add(const Node& old, Node& successor,
                       absl::Span<const Value> outputs) {
  if (old.id >= entries_.size()) entries_.resize(old.id + 1);
  entries_[old.id] = {&successor, {outputs.begin(), outputs.end()}};
}

void Replacements::Redirect(Node& node) const {
  for (Value& input : node.inputs) Redirect(input);
  for (Node*& control : node.control_inputs) Redirect(control);
}

void Replacements::RedirectOutputs(Graph& graph) const {
  for (Value& result : graph.results) Redirect(result);
  for (ControlOutput& output : graph.control_outputs) Redirect(output.node);
}

const Replacements::Entry* Replacements::Find(const Node* node) const {
  return node->id < entries_.size() && entries_[node->id].successor != nullptr
             ? &entries_[node->id]
             : nullptr;
}

void Replacements::Redirect(Value& edge) const {
  const Entry* entry = Find(edge.node());
  if (entry != nullptr && entry->outputs[edge.index()])
    edge = entry->outputs[edge.index()];
}

void Replacements::Redirect(Node*& control_edge) const {
  if (const Entry* entry = Find(control_edge)) control_edge = entry->successor;
}

}  // namespace hoist
