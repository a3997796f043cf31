// Replaces shape arithmetic by what is known of its result.

#include <algorithm>

#include "absl/status/statusor.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

// A nearby tensor that `x` is computed from, and that has its shape. Asking it
// instead lets equal questions merge, and leaves `x` free to be overwritten.
Value EarliestOfItsShape(Value x) {
  constexpr int kMaxSteps = 16;
  for (int step = 0; step < kMaxSteps; ++step) {
    const Node& node = *x.node();
    if (!TraitsOf(node).is_pointwise() || node.op->is_stateful ||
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

bool IsShapeArithmetic(Module& module, const Node& node) {
  return node.types[0].elements && KindOf(node) == NodeKind::kPlain &&
         EffectsOf(module, node).is_pure();
}

Value FoldConstants(Builder& b, const Node& node) {
  const auto is_constant = [](Value x) {
    return MadeBy(x, "Const") != nullptr;
  };
  return IsShapeArithmetic(b.module(), node) && node.types[0].Ints() &&
                 std::ranges::all_of(node.inputs, is_constant)
             ? KnownConstant(b, node.types[0])
             : Value();
}

// An input that is certain to equal the result, as `n` does `n * 1`.
Value FoldToInput(Builder& b, const Node& node) {
  if (!IsShapeArithmetic(b.module(), node) ||
      (node.Is("EnsureShape") && b.module().target().has_frail_functions))
    return {};
  const TensorType& type = node.types[0];
  const auto equal = std::ranges::find_if(node.inputs, [&](Value input) {
    const TensorType& other = input.type();
    return other.elements && other.dtype == type.dtype &&
           other.shape.SameAs(type.shape) &&
           std::ranges::equal(*other.elements, *type.elements, &Dim::SameAs);
  });
  return equal == node.inputs.end() ? Value() : *equal;
}

Value AskEarlier(Builder& b, const Node& node) {
  const Value earliest = EarliestOfItsShape(node.inputs[0]);
  return earliest == node.inputs[0]
             ? Value()
             : b.Op("Shape", {earliest}, {{"out_type", node.types[0].dtype}});
}

constexpr Pattern kFolds[] = {
    {Pattern::kAnyOp, FoldConstants},
    {Pattern::kAnyOp, FoldToInput},
    {"Shape", AskEarlier},
};

}  // namespace

absl::StatusOr<bool> FoldShapes(PassContext& context) {
  return ApplyPatterns(context.module, kFolds);
}

}  // namespace hoist
