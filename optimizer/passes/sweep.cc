#include "hoist/optimizer/passes/sweep.h"

#include <utility>
#include <vector>

#include "hoist/graph/control_flow.h"
#include "hoist/graph/status_macros.h"
#include "hoist/optimizer/passes/reshapes.h"

namespace hoist {

absl::StatusOr<bool> Sweep(Module& module, Graph& graph, Rewrite rewrite) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  std::vector<Value> replacements(graph.size());
  const auto update = [&](Value& value) {
    const Value replacement = replacements[value.node()->id];
    if (replacement)
      value = value.node()->num_outputs() == 1
                  ? replacement
                  : replacement.node()->output(value.index());
  };
  const auto update_control = [&](Node*& node) {
    if (replacements[node->id]) node = replacements[node->id].node();
  };

  bool changed = false;
  for (Node* node : order) {
    for (Value& input : node->inputs) update(input);
    for (Node*& control : node->control_inputs) update_control(control);
    if (!node->generated || node->is_parameter()) continue;
    const int first_new = graph.size();
    Builder b(module, graph, node->name);
    const Value replacement = rewrite(b, *node);
    if (!replacement || !b.status().ok() || replacement.node() == node) {
      if (graph.size() > first_new) graph.Truncate(first_new);
      continue;
    }
    for (Node* added : graph.nodes().subspan(first_new))
      added->device = node->device;
    if (Node& added = *replacement.node(); added.id >= first_new) {
      added.name = node->name;
      TensorType& type = added.types[replacement.index()];
      if (node->num_outputs() == 1)
        type.shape = Merge(node->types[0].shape, type.shape);
    }
    replacements[node->id] = replacement;
    changed = true;
  }
  for (Value& result : graph.results) update(result);
  for (ControlOutput& output : graph.control_outputs)
    update_control(output.node);
  if (changed) PruneGenerated(module, graph);
  return changed;
}

absl::StatusOr<bool> OnRewrittenGraphs(
    Module& module, absl::FunctionRef<absl::StatusOr<bool>(Graph&)> pass) {
  bool changed = false;
  HOIST_RETURN_IF_ERROR(module.ForEachGraph([&](Graph& graph) -> absl::Status {
    if (!graph.modified) return absl::OkStatus();
    HOIST_ASSIGN_OR_RETURN(const bool changed_here, pass(graph));
    changed |= changed_here;
    return absl::OkStatus();
  }));
  return changed;
}

absl::StatusOr<bool> RewriteNodes(Module& module, Rewrite rewrite) {
  return OnRewrittenGraphs(module, [&](Graph& graph) -> absl::StatusOr<bool> {
    // A new constant would not be in the frame of the nodes that use it.
    if (HasFrames(graph)) return false;
    return Sweep(module, graph, [&](Builder& b, Node& node) {
      return node.num_outputs() == 1 && !node.inputs.empty() &&
                     node.op->is_known && !node.op->is_stateful &&
                     IsTransparent(node)
                 ? rewrite(b, node)
                 : Value();
    });
  });
}

bool PruneGenerated(Module& module, Graph& graph) {
  std::vector<Node*> roots;
  for (Node* node : graph.nodes()) {
    if (!node->generated ||
        (node->op->is_stateful && EffectsOf(module, *node).must_run()))
      roots.push_back(node);
  }
  return graph.Prune(std::move(roots));
}

}  // namespace hoist
