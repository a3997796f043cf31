#include "hoist/graph/analysis/placement.h"

#include <ranges>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hoist/graph/module/call_graph.h"

namespace hoist {

bool MayRunOnCpu(const Node& node) {
  for (std::string_view part : absl::StrSplit(node.device, '/')) {
    const bool names_type = absl::ConsumePrefix(&part, "device:") ||
                            absl::StartsWithIgnoreCase(part, "gpu:");
    if (names_type && !absl::StartsWithIgnoreCase(part, "cpu") &&
        !part.starts_with('*'))
      return false;
  }
  return true;
}

bool IsForXla(const Node& node) {
  return node.attrs.Find("_tpu_replicate") != nullptr ||
         node.attrs.Find("_xla_compile_id") != nullptr;
}

std::vector<Node*> ColocationTargets(const Graph& graph) {
  absl::flat_hash_set<std::string> names;
  for (const Node* node : graph.nodes()) {
    for (const std::string& entry :
         node->attrs.Get<std::vector<std::string>>("_class"))
      names.emplace(absl::StripPrefix(entry, "loc:@"));
  }
  std::vector<Node*> targets;
  for (Node* node : graph.nodes()) {
    if (!node->generated && names.contains(node->name)) targets.push_back(node);
  }
  return targets;
}

absl::flat_hash_set<const Graph*> CompiledByXla(Module& module) {
  absl::flat_hash_set<const Graph*> compiled;
  const std::vector<Graph*> graphs = CalleesFirst(module);
  for (const Graph* graph : graphs | std::views::reverse) {
    if (graph->attrs.Get<bool>("_XlaMustCompile")) compiled.insert(graph);
    const bool is_compiled = compiled.contains(graph);
    for (const Node* node : graph->nodes()) {
      if (!is_compiled && !IsForXla(*node) &&
          !node->attrs.Get<bool>("_XlaMustCompile"))
        continue;
      for (const Graph* callee : CalledGraphs(module, *node))
        compiled.insert(callee);
    }
  }
  return compiled;
}

}  // namespace hoist
