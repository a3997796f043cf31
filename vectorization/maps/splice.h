// Putting a batched body in the place of the loop that it came from.

#ifndef HOIST_VECTORIZATION_MAPS_SPLICE_H_
#define HOIST_VECTORIZATION_MAPS_SPLICE_H_

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

// Fills in `report`. Fails if `body` is no gain over `loop`.
absl::Status ReportBody(const CostModel& costs, const Node& loop,
                        const BatchedFunction& body, LoopReport& report);

// The replacement of one node. Unless Replace() succeeds, nothing changes.
class Splice {
 public:
  // `in_frames` says that the graph has version 1 control flow. If `after` is
  // given, no new node runs before it.
  Splice(Module& module, Graph& graph, Node& loop, bool in_frames,
         Node* after = nullptr);

  Builder& builder() { return b_; }

  // A value from before the loop, as the new nodes must take it.
  Value Input(Value value);

  // What has to run before the loop counts as finished.
  std::vector<Node*>& controls() { return controls_; }

  // Turns the loop's node into one that forwards `outputs`.
  absl::Status Replace(const std::vector<Value>& outputs);

  // Or else: the loop stays, after the new nodes, and does what `model` does.
  // It does not wait for controls().
  absl::Status Precede(Node model);

 private:
  void GateSources();

  Rewriter b_;
  Node& loop_;

  bool in_frames_;
  // Runs once the loop could have started. May be null.
  Node* gate_ = nullptr;
  absl::flat_hash_map<Value, Value> inputs_;
  std::vector<Node*> controls_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_SPLICE_H_
