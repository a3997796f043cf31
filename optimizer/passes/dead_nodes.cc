#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "hoist/graph/status_macros.h"
#include "hoist/optimizer/pass.h"

namespace hoist {
namespace {

// The nodes that others want to share a device with.
absl::flat_hash_set<std::string> ColocationTargets(const Graph& graph) {
  absl::flat_hash_set<std::string> targets;
  for (const Node* node : graph.nodes()) {
    for (const std::string& entry :
         node->attrs.Get<std::vector<std::string>>("_class")) {
      targets.emplace(absl::StripPrefix(entry, "loc:@"));
    }
  }
  return targets;
}

bool Prune(const PassContext& context, Graph& graph) {
  const absl::flat_hash_set<std::string> targets = ColocationTargets(graph);
  std::vector<Node*> roots = context.RootsOf(graph);
  for (Node* node : graph.nodes()) {
    if (!node->generated && targets.contains(node->name)) roots.push_back(node);
  }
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
