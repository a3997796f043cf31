// What has become of each node of a body that is being batched.

#ifndef HOIST_VECTORIZATION_ENGINE_BODY_PLAN_H_
#define HOIST_VECTORIZATION_ENGINE_BODY_PLAN_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/conversion/parts.h"
#include "hoist/vectorization/engine/crossing.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

struct NodePlan {
  bool is_left() const { return !why_left.ok(); }

  Effects effects;
  // Whether a result or an effect depends on it; and the same for each output.
  bool needed = false;
  absl::InlinedVector<bool, 1> used;
  // Whether a control edge or a control output starts at it.
  bool is_awaited = false;
  // Its outputs are known, so it needs none of its inputs.
  bool folded = false;

  // Whether it leads to an op that overwrites its input. Each row then needs a
  // result of its own.
  bool may_be_overwritten = false;
  // Why it cannot be converted, if it cannot.
  absl::Status why_left;
  // Whether it depends on a node that is left, or is one.
  bool after_loop = false;
  // For a node that is left, these stand for outputs of the loop.
  absl::InlinedVector<Lifted, 1> outputs;
  std::vector<LoopExit> exits;
  // The nodes of the batched graph that a control edge from it now comes from.
  std::vector<Node*> done;
  // In a masked function, whether idle rows of its outputs are known to be
  // finite.
  bool finite = false;
  // For a call that its own converter has taken.
  const Part* part = nullptr;
  Callees callees;
  // The most bytes for each row of anything that it has become.
  Amount scratch;
  // Whether that works on padding.
  bool pads = false;
};

class BodyPlan {
 public:
  // Finds the nodes that are needed.
  BodyPlan(Module& module, const Graph& source, const BatchRequest& request);

  NodePlan& operator[](const Node* node) { return nodes_[node->id]; }
  const NodePlan& operator[](const Node* node) const {
    return nodes_[node->id];
  }
  const Lifted& operator[](Value value) const {
    return nodes_[value.node()->id].outputs[value.index()];
  }

  // Whether any node may change state. A lone PrintV2 in the body of a map does
  // not count, as it can print the lines of all rows at once.
  bool writes() const { return writes_; }

  // Whether such a tensor may enter and leave the loop although its size
  // differs by row. The schedule, which weighs that, does not look at every
  // body.
  bool LetsCross(const TensorType& type) const {
    return !writes_ && may_wrap_rows_ && !IsHandle(type.dtype) &&
           type.shape.rank() > 0;
  }

 private:
  std::vector<NodePlan> nodes_;
  bool writes_ = false;
  bool may_wrap_rows_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_BODY_PLAN_H_
