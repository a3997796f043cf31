#include "hoist/optimizer/placement.h"

#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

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

absl::Status ForEachGraphAndCompiler(
    Module& module, absl::FunctionRef<absl::Status(Graph&, bool)> visit) {
  absl::flat_hash_set<std::string> compiled;
  return module.ForEachGraph([&](Graph& graph) {
    const bool is_for_xla = graph.attrs.Get<bool>("_XlaMustCompile") ||
                            compiled.contains(graph.name);
    for (const Node* node : graph.nodes()) {
      if (is_for_xla || IsForXla(*node) ||
          node->attrs.Get<bool>("_XlaMustCompile"))
        module.ForEachCallee(
            *node, [&](std::string_view name) { compiled.emplace(name); });
    }
    return visit(graph, is_for_xla);
  });
}

}  // namespace hoist
