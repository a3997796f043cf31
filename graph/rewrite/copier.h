#ifndef HOIST_GRAPH_REWRITE_COPIER_H_
#define HOIST_GRAPH_REWRITE_COPIER_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// A value that is known is a constant wherever it is used, and no edge.
inline bool IsKnown(Value value) { return value.type().Ints().has_value(); }

// Whether inference knows all outputs of the node, and it does nothing else.
bool IsFolded(Module& module, const Node& node);

// Calls `visit` with each input of `node` that is an edge.
void ForEachEdge(Module& module, const Node& node, auto visit) {
  if (IsFolded(module, node)) return;
  for (const Value input : node.inputs) {
    if (!IsKnown(input)) visit(input);
  }
}

// Copies nodes into another graph, with the types and symbols that they have.
class Copier {
 public:
  Copier(Module& module, Graph& graph) : module_(module), graph_(graph) {}

  void Map(Value from, Value to) { values_[from] = to; }
  void Map(const Node* from, Node* to) { nodes_[from] = to; }
  // Makes a parameter stand for each of `values`.
  void AddParameters(absl::Span<const Value> values);

  // What stands for it. That must exist, unless the value is known.
  Value Find(Value value);
  std::vector<Value> Find(absl::Span<const Value> values);
  // Null if nothing does.
  Node* Find(const Node* node) const;
  // Those that exist.
  std::vector<Node*> Find(absl::Span<Node* const> controls) const;

  Node* Copy(Node& node);
  // Makes control outputs of the copies of those of `source`.
  void CopyControlOutputs(const Graph& source);

 private:
  Module& module_;
  Graph& graph_;
  absl::flat_hash_map<Value, Value> values_;
  absl::flat_hash_map<const Node*, Node*> nodes_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_COPIER_H_
