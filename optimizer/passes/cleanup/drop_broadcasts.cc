// Leaves broadcasting to the pointwise ops, which do it without a copy.

#include <algorithm>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/shape.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/optimizer/passes/cleanup/anticipate.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

// What `x` repeats, or null.
Value Repeated(Value x) {
  if (const Node* fill = MadeBy(x, "Fill"))
    return fill->inputs[1].rank() == 0 ? fill->inputs[1] : Value();
  if (const Node* broadcast = MadeBy(x, "BroadcastTo"))
    return broadcast->inputs[0];
  const Node* tile = MadeBy(x, "Tile");
  if (tile == nullptr || !x.shape().has_rank()) return {};
  const Shape& part = tile->inputs[0].shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (part.dim(axis) != 1 && !part.dim(axis).SameAs(x.shape().dim(axis)))
      return {};
  }
  return tile->inputs[0];
}

// Whether `operands` are certain to broadcast to all of `shape`.
bool Cover(const std::vector<Value>& operands, const Shape& shape) {
  for (int axis = -shape.rank(); axis < 0; ++axis) {
    const auto has_axis = [&](Value x) {
      return x.shape().Axis(axis) &&
             x.shape().dim(axis).SameAs(shape.dim(axis));
    };
    if (std::ranges::none_of(operands, has_axis)) return false;
  }
  return shape.has_rank();
}

Value DropFrom(Builder& b, const Node& node) {
  if (TraitsOf(node).layout != Layout::kBroadcasting) return {};
  std::vector<Value> inputs(node.inputs.begin(), node.inputs.end());
  for (Value& input : inputs) {
    const Value whole = input;
    input = Repeated(whole);
    // SelectV2 is fast only with a scalar condition, or with no broadcast at
    // all.
    const bool is_slower =
        node.Is("SelectV2") && (&input != inputs.data() || input.rank() != 0);
    if (!input || input.rank() < 0 || is_slower ||
        !Cover(inputs, node.types[0].shape))
      input = whole;
  }
  if (std::ranges::equal(inputs, node.inputs)) return {};
  return b.Op(node.op->name, inputs, node.attrs);
}

}  // namespace

bool AnticipateDropBroadcasts(Module& module, Graph& graph) {
  return ApplyPatterns(module, graph, {{Pattern::kAnyOp, DropFrom}})
      .value_or(false);
}

absl::StatusOr<bool> DropBroadcasts(PassContext& context) {
  return ApplyPatterns(context.module, {{Pattern::kAnyOp, DropFrom}});
}

}  // namespace hoist
