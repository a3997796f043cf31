#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

bool Prune(const PassContext& context, Graph& graph) {
  const std::vector<Node*> targets = ColocationTargets(graph);
  std::vector<Node*> roots = context.RootsOf(graph);
  roots.insert(roots.end(), targets.begin(), targets.end());
  if (!graph.Prune(std::move(roots))) return false;
  graph.modified = true;
  // A node that went may have been all that kept its target.
  if (!targets.empty()) Prune(context, graph);
  return true;
}

}  // namespace

absl::StatusOr<bool> RemoveDeadNodes(PassContext& context) {
  bool changed = false;
  HOIST_RETURN_IF_ERROR(context.module.ForEachGraph([&](Graph& graph) {
    if (&graph == &context.module.top() || graph.modified)
      changed |= Prune(context, graph);
    return absl::OkStatus();
  }));
  return changed;
}

}  // namespace hoist
