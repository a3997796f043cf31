#ifndef HOIST_GRAPH_REWRITE_REWRITER_H_
#define HOIST_GRAPH_REWRITE_REWRITER_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/replacements.h"
#include "hoist/graph/rewrite/transaction.h"

namespace hoist {

// Builds what is to take the place of one node. The graph changes only if the
// rewrite ends with one of the three methods below, and that succeeds:
//
//   Rewriter r(module, graph, node);
//   Value twice = r.Add(node.inputs[0], node.inputs[0]);
//   return r.Forward({twice});
class Rewriter : public Builder {
 public:
  // New nodes are named after `old`.
  Rewriter(Module& module, Graph& graph, Node& old)
      : Builder(module, graph, old.name), old_(old), attempt_(graph) {}

  absl::Span<Node* const> added() const { return attempt_.added(); }

  // The node stays, with its name and its users, and only hands on `outputs`
  // once `controls` have run. New nodes without a device get its.
  absl::Status Forward(const std::vector<Value>& outputs,
                       const std::vector<Node*>& controls = {});

  // Its users are to take `outputs`, and wait for `successor`. If that is new,
  // it gets the node's name. New nodes without a device get its.
  absl::Status Replace(Node& successor, absl::Span<const Value> outputs,
                       Replacements& replacements);

  // The node stays, and does what `model` does. No device changes.
  absl::Status Become(const Node& model);

 private:
  absl::Status Commit();
  void InheritDevice();

  Node& old_;
  Transaction attempt_;
};

// The op and the attrs of `model`, on inputs that may have other shapes.
Value OpLike(Builder& b, const Node& model, const Operands& inputs);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_REWRITER_H_
