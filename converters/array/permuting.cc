// Ops that reorder the elements along an axis.

#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/array/window.h"
#include "hoist/converters/common/rules.h"
#include "hoist/graph/ir/type_lattice.h"

namespace hoist {
namespace {

absl::Status ConvertRoll(Conversion& c) {
  const Value batched_axes = c.BatchedAxis(c.Uniform(2), c.InputRank(0));
  if (!c.IsBatched(1))
    return c.ReuseOp({c.Batched(0), c.Uniform(1), batched_axes});

  const int64_t count =
      Merge(c.InputType(1).shape, c.InputType(2).shape).NumElements().value();
  if (count < 0 || count > kMaxKnownElements)
    return c.Decline("it is not known along how many axes it rolls");
  const Value shifts = c.Reshape(c.Cast(c.Batched(1), DType::kInt32),
                                 c.Vector({c.rows(), count}));
  const Value axes = c.Reshape(c.Cast(c.Uniform(2), DType::kInt32), {count});
  BroadcastOperand rolled = OperandOf(c, 0);
  for (int64_t i = 0; i < count; ++i) {
    Value axis = c.Element(axes, i);
    axis = c.Select(c.Op("Less", {axis, 0}), c.Add(axis, c.RowRank(0)), axis);
    const Value length = c.Gather(c.RowShape(0), axis);
    const Value period = c.Op("Maximum", {length, 1});
    // Reduced first, so that the subtraction cannot overflow.
    const Value shift = c.Op("FloorMod", {c.Gather(shifts, {i}, 1), period});
    const Value sources =
        c.Op("FloorMod", {c.Sub(c.Range(0, length), shift), period});
    rolled = {GatherAlong(c, rolled, sources, axis), true};
  }
  return c.Return(count > 0 ? rolled.value : c.Batched(0));
}

absl::Status ConvertReverseSequence(Conversion& c) {
  const auto batch = c.Attr<int64_t>("batch_dim");
  const auto sequence = c.Attr<int64_t>("seq_dim");
  if (batch < 0 || sequence < 0 || batch == sequence)
    return c.Decline("its axes are not valid");
  // The rows join the op's own batch axis, which for that must come first.
  const Value x = c.Batched(0);
  const int64_t axis = c.BatchedAxis(batch, c.InputRank(0));
  const Value order =
      c.Vector({0, axis, c.Range(1, axis), c.Range(axis + 1, c.RankOf(x))});
  const Value moved = batch == 0 ? x : c.Transpose(x, order);
  const Value folded =
      c.Reuse({FoldRows(c, moved), FoldRows(c, c.Batched(1))},
              {{"batch_dim", 0},
               {"seq_dim", sequence < batch ? sequence + 1 : sequence}});
  const Value reversed = c.Reshape(folded, c.ShapeOf(moved));
  return c.Return(
      batch == 0 ? reversed
                 : c.Transpose(reversed, c.Op("InvertPermutation", {order})));
}

// Side by side, the rows are one long permutation.
absl::Status ConvertInvertPermutation(Conversion& c) {
  const Value x = c.Batched(0);
  const Value length = c.Cast(c.DimOf(x, 1), x.dtype());
  const Value offsets =
      c.ExpandDims(c.Mul(c.Range(0, c.Cast(c.rows(), x.dtype())), length), 1);
  const Value in_range = c.Op(
      "LogicalAnd", {c.Op("GreaterEqual", {x, 0}), c.Op("Less", {x, length})});
  const Value joined = c.Select(in_range, c.Add(x, offsets), -1);
  const Value inverse = c.Reuse({c.Reshape(joined, {-1})});
  return c.Return(c.Sub(c.Reshape(inverse, c.ShapeOf(x)), offsets));
}

}  // namespace

void RegisterPermuting(LiftingRegistry& registry) {
  registry.Add("Roll", ConvertRoll, "the axes are uniform");
  registry.Add("ReverseSequence", ConvertReverseSequence);
  registry.Add("InvertPermutation", ConvertInvertPermutation);
}

}  // namespace hoist
