// Replaces shape arithmetic by what is known of its result.

#include <algorithm>

#include "absl/status/statusor.h"
#include "hoist/graph/builder.h"
#include "hoist/graph/control_flow.h"
#include "hoist/graph/effects.h"
#include "hoist/graph/graph.h"
#include "hoist/graph/inliner.h"
#include "hoist/graph/pointwise.h"
#include "hoist/optimizer/pass.h"
#include "hoist/optimizer/passes/reshapes.h"
#include "hoist/optimizer/passes/sweep.h"

namespace hoist {
namespace {

// A nearby tensor that `x` is computed from, and that has its shape. Asking it
// instead lets equal questions merge, and leaves `x` free to be overwritten.
Value EarliestOfItsShape(Value x) {
  constexpr int kMaxSteps = 16;
  for (int step = 0; step < kMaxSteps; ++step) {
    const Node& node = *x.node();
    if (!PointwiseKindOf(node.op->name) || node.op->is_stateful ||
        !IsTransparent(node))
      break;
    const auto same = std::ranges::find_if(node.inputs, [&](Value input) {
      return input.shape().SameAs(x.shape());
    });
    if (same == node.inputs.end()) break;
    x = *same;
  }
  return x;
}

bool IsConstant(Value value) { return MadeBy(value, "Const") != nullptr; }

// An input that is certain to equal the result, as `n` does `n * 1`.
Value EqualInput(const Node& node) {
  const TensorType& type = node.types[0];
  const auto equal = std::ranges::find_if(node.inputs, [&](Value input) {
    const TensorType& other = input.type();
    return other.elements && other.dtype == type.dtype &&
           other.shape.SameAs(type.shape) &&
           std::ranges::equal(*other.elements, *type.elements, &Dim::SameAs);
  });
  return equal == node.inputs.end() ? Value() : *equal;
}

Value Fold(Builder& b, Node& node) {
  if (node.types[0].elements && KindOf(node) == NodeKind::kPlain &&
      EffectsOf(b.module(), node).is_pure()) {
    if (node.types[0].Ints() && std::ranges::all_of(node.inputs, IsConstant))
      return KnownConstant(b, node.types[0]);
    if (const Value input = EqualInput(node)) return input;
  }
  if (!node.Is("Shape")) return {};
  const Value earliest = EarliestOfItsShape(node.inputs[0]);
  return earliest == node.inputs[0]
             ? Value()
             : b.Op("Shape", {earliest}, {{"out_type", node.types[0].dtype}});
}

}  // namespace

absl::StatusOr<bool> FoldShapes(PassContext& context) {
  return RewriteNodes(context.module, Fold);
}

}  // namespace hoist
