#include "hoist/graph/rewrite/patterns.h"

#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/replacements.h"
#include "hoist/graph/rewrite/rewriter.h"

namespace hoist {

namespace {

bool SuitsPatterns(const Node& node) {
  return node.num_outputs() == 1 && !node.inputs.empty() && node.op->is_known &&
         !node.op->is_stateful && IsTransparent(node);
}

bool Apply(const Pattern& pattern, Module& module, Graph& graph, Node& node,
           Replacements& replacements) {
  if (pattern.op != Pattern::kAnyOp && !node.Is(pattern.op)) return false;
  Rewriter rewriter(module, graph, node);
  const Value better = pattern.rewrite(rewriter, node);
  return better && better.node() != &node &&
         rewriter.Replace(*better.node(), {better}, replacements).ok();
}

}  // namespace

absl::StatusOr<bool> ApplyPatterns(Module& module,
                                   absl::Span<const Pattern> patterns) {
  return OnRewrittenGraphs(module, [&](Graph& graph) {
    return ApplyPatterns(module, graph, patterns);
  });
}

absl::StatusOr<bool> ApplyPatterns(Module& module, Graph& graph,
                                   absl::Span<const Pattern> patterns) {
  // A new constant would not be in the frame of the nodes that use it.
  if (HasFrames(graph)) return false;
  return Sweep(module, graph, [&](Node& node, Replacements& replacements) {
    if (!SuitsPatterns(node)) return;
    for (const Pattern& pattern : patterns) {
      if (Apply(pattern, module, graph, node, replacements)) return;
    }
  });
}

absl::StatusOr<bool> Sweep(
    Module& module, Graph& graph,
    absl::FunctionRef<void(Node&, Replacements&)> visit) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  Replacements replacements;
  for (Node* node : order) {
    replacements.Redirect(*node);
    if (node->generated && !node->is_parameter()) visit(*node, replacements);
  }
  if (replacements.empty()) return false;
  replacements.RedirectOutputs(graph);
  PruneGenerated(module, graph);
  return true;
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

bool IsTransparent(const Node& node) {
  return node.generated && node.control_inputs.empty() &&
         !HasGradientOverride(node);
}

const Node* MadeBy(Value value, std::string_view op) {
  return value.node()->Is(op) && IsTransparent(*value.node()) ? value.node()
                                                              : nullptr;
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
