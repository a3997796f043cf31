#ifndef HOIST_GRAPH_REWRITE_REPLACEMENTS_H_
#define HOIST_GRAPH_REWRITE_REPLACEMENTS_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// The nodes of a graph that others are to take the place of. Edges are stored
// at their consumers, so each consumer has to be redirected.
class Replacements {
 public:
  // `outputs` stand for those of `old`, but for null ones; and `successor` for
  // `old` in control edges.
  void Add(const Node& old, Node& successor, absl::Span<const Value> outputs);

  bool empty() const { return entries_.empty(); }

  // The edges into `node`.
  void Redirect(Node& node) const;
  // The results and control outputs of `graph`.
  void RedirectOutputs(Graph& graph) const;

 private:
  struct Entry {
    Node* successor = nullptr;
    absl::InlinedVector<Value, 1> outputs;
  };

  // Null if `node` stays.
  const Entry* Find(const Node* node) const;
  void Redirect(Value& edge) const;
  void Redirect(Node*& control_edge) const;

  // By id.
  std::vector<Entry> entries_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_REPLACEMENTS_H_
