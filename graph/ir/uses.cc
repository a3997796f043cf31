#include "hoist/graph/ir/uses.h"

#include <utility>

namespace hoist {

std::vector<bool> Needed(const Graph& graph, std::vector<Node*> roots) {
  for (const Value result : graph.results) roots.push_back(result.node());
  for (const ControlOutput& output : graph.control_outputs)
    roots.push_back(output.node);
  return graph.Ancestors(std::move(roots));
}

Uses::Uses(const Graph& graph, std::vector<Node*> roots)
    : consumers_(graph.size()),
      is_root_(graph.size()),
      results_(graph.results.begin(), graph.results.end()),
      is_top_(graph.name.empty()) {
  for (Node* node : graph.nodes())
    node->ForEachPredecessor(
        [&](const Node* source) { consumers_[source->id].push_back(node); });
  for (const Node* root : roots) is_root_[root->id] = true;
  live_ = Needed(graph, std::move(roots));
}

}  // namespace hoist
