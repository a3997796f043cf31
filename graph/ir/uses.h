#ifndef HOIST_GRAPH_IR_USES_H_
#define HOIST_GRAPH_IR_USES_H_

#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// By id, whether a node leads to a root, a result or a control output.
std::vector<bool> Needed(const Graph& graph, std::vector<Node*> roots = {});

// The edges of a graph from their sources, as they were when this was made.
class Uses {
 public:
  // `roots` are the nodes that run whatever consumes them. Those that give the
  // results and control outputs of a function need not be among them.
  Uses(const Graph& graph, std::vector<Node*> roots);

  // The nodes with a data or control edge from `node`, once for each edge.
  absl::Span<Node* const> Consumers(const Node* node) const {
    return consumers_[node->id];
  }

  // Whether the node leads to a root.
  bool IsLive(const Node* node) const { return live_[node->id]; }

  bool IsRoot(const Node* node) const { return is_root_[node->id]; }
  // Whether `value` is a result, is named, or comes from a root of the top
  // graph.
  bool IsExposed(Value value) const {
    return (is_top_ && IsRoot(value.node())) || value.node()->is_named ||
           results_.contains(value);
  }

 private:
  std::vector<std::vector<Node*>> consumers_;
  std::vector<bool> is_root_;
  std::vector<bool> live_;
  absl::flat_hash_set<Value> results_;
  bool is_top_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_USES_H_
