// Reductions over the result of tf.boolean_mask, which is
// Gather(x, Squeeze(Where(mask))).

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {
namespace {

// The mask by which `gather` selects from its input 0, or null.
Value MaskOf(const Node& gather) {
  if (!gather.Is("GatherV2") || !IsTransparent(gather)) return {};
  const Node* squeeze = MadeBy(gather.inputs[1], "Squeeze");
  const Node* where =
      squeeze != nullptr ? MadeBy(squeeze->inputs[0], "Where") : nullptr;
  if (where == nullptr || gather.inputs[1].rank() != 1 ||
      gather.inputs[2].type().Int() != 0 ||
      gather.Attr<int64_t>("batch_dims") != 0)
    return {};
  const Value mask = where->inputs[0];
  return mask.dtype() == DType::kBool && mask.rank() == 1 &&
                 mask.shape().dim(0).SameAs(gather.inputs[0].shape().dim(0))
             ? mask
             : Value();
}

// The sum of some lines of a matrix, as a product. Zero times what is not
// finite would be NaN, so that is counted apart, and a NaN as both infinities.
Value SumOfLines(Builder& b, Value table, Value mask) {
  const DType dtype = table.dtype();
  const Value infinity = Neutral(b, "Min", dtype);
  const Value lowest = Lowest(b, dtype);
  const auto unless = [&](std::string_view op, Value bound) {
    return b.Cast(b.Op("LogicalNot", {b.Op(op, {table, bound})}), dtype);
  };
  const Value columns = b.Op(
      "ConcatV2", {b.Select(b.Op("IsFinite", {table}), table, 0),
                   unless("Less", infinity), unless("Greater", lowest), 1});
  const Value sums =
      b.Reshape(b.Op("MatMul", {b.ExpandDims(b.Cast(mask, dtype), 0), columns}),
                {3, table.shape().dim(1).value()});
  const auto if_counted = [&](int part, Value number) {
    return b.Select(b.Op("Greater", {b.Element(sums, part), 0}), number, 0);
  };
  return b.Add(b.Element(sums, 0),
               b.Add(if_counted(1, infinity), if_counted(2, lowest)));
}

// Computes for all items what was computed for those that one mask selects.
class Unmasker {
 public:
  Unmasker(Builder& b, const RowFacts& facts) : b_(b), facts_(facts) {}

  // Null until Expand() has succeeded.
  Value mask() const { return mask_; }

  // `x` with the items that were left out, or null. With `guarded`, those are
  // ones where they start, so that no NaN of theirs reaches a gradient.
  Value Expand(Value x, bool guarded = false, int depth = 0) {
    constexpr int kMostSteps = 4;
    const Node& node = *SkipIdentities(x).node();
    if (!IsTransparent(node)) return {};
    is_only_user_ &= facts_.Dispensable(x) != nullptr;
    if (node.Is("GatherV2")) return Source(node, guarded);
    const OpTraits& traits = TraitsOf(node);
    if (depth == kMostSteps || !traits.is_pointwise() ||
        traits.work == Work::kSlowFunction ||
        !EffectsOf(b_.module(), node).is_pure())
      return {};
    std::vector<Value> inputs;
    for (const Value input : node.inputs) {
      if (IsSensitive(node, static_cast<int>(inputs.size()))) return {};
      inputs.push_back(input.rank() == 0 && IsFiniteConstant(input) ? input
                       : input.rank() == x.rank()
                           ? Expand(input, true, depth + 1)
                           : Value());
      if (!inputs.back()) return {};
    }
    return mask_ ? OpLike(b_, node, inputs) : Value();
  }

  // `x` where the mask holds along its axis 0, and `filler` elsewhere.
  Value Fill(Value x, const Operand& filler) {
    Value mask = mask_;
    for (int axis = 1; axis < x.rank(); ++axis) mask = b_.ExpandDims(mask, -1);
    return b_.Select(mask, x, filler);
  }

 private:
  Value Source(const Node& gather, bool guarded) {
    const Value x = gather.inputs[0];
    const Value mask = MaskOf(gather);
    if (!mask || !b_.module().costs().MasksReduction(x.type(), is_only_user_) ||
        (mask_ && !ComputeSame(mask, mask_)))
      return {};
    mask_ = mask;
    return guarded && IsInexact(x.dtype()) ? Fill(x, 1) : x;
  }

  Builder& b_;
  const RowFacts& facts_;
  Value mask_;
  // Whether nothing else needs what has been passed.
  bool is_only_user_ = true;
};

}  // namespace

Value SumMaskedTable(Builder& b, const RowFacts& facts, const Node& node) {
  if ((!node.Is("Sum") && !node.Is("Mean")) ||
      node.types[0].shape.rank() != 1 ||
      ReducedAxes(node) != std::vector<int64_t>{0})
    return {};
  const Node& gather = *SkipIdentities(node.inputs[0]).node();
  const Value mask = MaskOf(gather);
  if (!mask) return {};
  const Value table = gather.inputs[0];
  if (facts.Varies(table) || table.rank() != 2 ||
      (table.dtype() != DType::kFloat && table.dtype() != DType::kDouble) ||
      !b.module().costs().MultipliesMask(table.type(), facts.rows()))
    return {};
  const Value sum = SumOfLines(b, table, mask);
  if (node.Is("Sum")) return sum;
  // A count of none would put a NaN into the gradient of every line.
  const Value count = b.Op("Sum", {b.Cast(mask, table.dtype()), 0});
  return b.Select(b.Op("Greater", {count, 0}),
                  b.Op("RealDiv", {sum, b.Op("Maximum", {count, 1})}),
                  std::numeric_limits<double>::quiet_NaN());
}

Value ReduceMasked(Builder& b, const RowFacts& facts, const Node& node) {
  const bool picks = node.Is("Max") || node.Is("Min");
  const bool averages = node.Is("Mean");
  if (!picks && !averages && !node.Is("Sum") && !node.Is("Prod") &&
      !node.Is("Any") && !node.Is("All"))
    return {};
  const DType dtype = node.types[0].dtype;
  const auto axes = ReducedAxes(node);
  if (!axes || axes->empty() || axes->front() != 0 ||
      (averages && dtype != DType::kFloat && dtype != DType::kDouble))
    return {};
  Unmasker unmasker(b, facts);
  const Value all = unmasker.Expand(node.inputs[0]);
  if (!all || !facts.Varies(unmasker.mask())) return {};

  const Value neutral = Neutral(b, node.op->name, dtype);
  const Value result = b.Op(averages ? "Sum" : node.op->name,
                            {unmasker.Fill(all, neutral), *axes},
                            {{"keep_dims", node.Attr<bool>("keep_dims")}});
  if (!averages && !(picks && IsFloating(dtype))) return result;
  Value count = b.Op("Sum", {b.Cast(unmasker.mask(), DType::kInt32), 0});
  if (picks)
    return WithFillersShare(b, result, neutral, count, b.DimOf(all, 0));
  for (const int64_t axis : absl::MakeConstSpan(*axes).subspan(1))
    count = b.Mul(count, b.DimOf(all, axis));
  return b.Op("RealDiv", {result, b.Cast(count, dtype)});
}

}  // namespace hoist
