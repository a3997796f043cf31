#ifndef HOIST_GRAPH_REWRITE_TRANSACTION_H_
#define HOIST_GRAPH_REWRITE_TRANSACTION_H_

#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// An attempt at adding nodes to a graph. Unless it is committed, they are gone
// when it ends. Attempts nest, and nothing may be removed during one.
class Transaction {
 public:
  explicit Transaction(Graph& graph) : graph_(graph), first_(graph.size()) {}
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    if (!committed_ && graph_.size() > first_) graph_.Truncate(first_);
  }

  // Adding another invalidates the span.
  absl::Span<Node* const> added() const {
    return graph_.nodes().subspan(first_);
  }
  bool Added(const Node* node) const { return node->id >= first_; }

  void Commit() { committed_ = true; }

 private:
  Graph& graph_;
  int first_;
  bool committed_ = false;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_TRANSACTION_H_
