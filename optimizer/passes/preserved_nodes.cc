#include "hoist/optimizer/passes/preserved_nodes.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace hoist {
namespace {

std::string_view NodeOf(std::string_view tensor) {
  return absl::StripPrefix(tensor.substr(0, tensor.find(':')), "^");
}

// By id, the nodes that something consumes and that lead to one that nothing
// does.
std::vector<bool> InnerNodes(const Graph& graph) {
  std::vector<bool> consumed(graph.size());
  for (const Node* node : graph.nodes()) {
    node->ForEachPredecessor(
        [&](const Node* source) { consumed[source->id] = true; });
  }
  std::vector<Node*> sinks;
  for (Node* node : graph.nodes()) {
    if (!consumed[node->id]) sinks.push_back(node);
  }
  std::vector<bool> inner = graph.Ancestors(sinks);
  for (const Node* sink : sinks) inner[sink->id] = false;
  return inner;
}

}  // namespace

absl::StatusOr<PreservedNodes> FindPreservedNodes(
    const Graph& top, absl::Span<const std::string> fetch,
    absl::Span<const std::string> mentioned) {
  absl::flat_hash_set<std::string_view> named;
  for (const std::string& tensor : fetch) named.insert(NodeOf(tensor));
  for (const std::string& tensor : mentioned) named.insert(NodeOf(tensor));
  const std::vector<bool> inner =
      fetch.empty() ? InnerNodes(top) : std::vector<bool>(top.size(), true);

  PreservedNodes preserved;
  for (const Node* node : top.nodes()) {
    if (!inner[node->id] || node->op->name.starts_with("Placeholder") ||
        named.contains(node->name)) {
      preserved.all.insert(node->name);
    }
    if (named.contains(node->name)) preserved.named.insert(node->name);
  }
  for (const std::string& tensor : fetch) {
    if (!preserved.all.contains(NodeOf(tensor))) {
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot fetch '", tensor, "': the graph has no such node"));
    }
  }
  return preserved;
}

}  // namespace hoist
