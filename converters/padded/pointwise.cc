#include <algorithm>
#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// Gives the sides one capacity and one length, which it returns.
Value BroadcastSides(Lifting& c, const std::vector<Padded::Side>& sides) {
  std::vector<Value> own;
  bool are_alike = true;
  for (const auto& [tensor, axis, size] : sides) {
    own.push_back(tensor->Size(c, axis));
    are_alike &= size.SameAs(sides[0].size) || ComputeSame(own.back(), own[0]);
  }
  if (are_alike) return Padded::Agree(c, sides);
  const Value lengths = BroadcastLength(c, own);
  for (int i = 0; i < sides.size(); ++i) {
    Padded& x = *sides[i].tensor;
    const Value last = Column(c, c.Sub(own[i], 1));
    x = x.Rearranged(c.batch(), sides[i].axis, lengths,
                     [&](Value j) { return c.Op("Minimum", {j, last}); });
  }
  return lengths;
}

// Returns the lengths of the result. Each input that extends along an axis that
// varies, and is not just repeated, ends up in `operands`.
Padded BroadcastInputs(Lifting& c, int rank, std::vector<Padded>& operands) {
  for (int i = 0; i < c.num_inputs(); ++i)
    operands.push_back(c.IsPadded(i) ? c.PaddedInput(i) : Regular());
  Padded result = Regular();
  for (int axis = 0; axis < rank; ++axis) {
    const auto own_axis = [&](int i) { return axis - rank + c.InputRank(i); };
    bool varies = false;
    for (int i = 0; i < c.num_inputs(); ++i)
      varies |= operands[i].Varies(own_axis(i));
    std::vector<Padded::Side> sides;
    for (int i = 0; varies && i < c.num_inputs(); ++i) {
      if (own_axis(i) < 0 || c.InputType(i).shape.dim(own_axis(i)) == 1)
        continue;
      if (!operands[i].value()) operands[i] = c.PaddedInput(i);
      sides.push_back(SideOf(c, i, operands[i], own_axis(i)));
    }
    if (!sides.empty())
      result = result.WithSize(axis, BroadcastSides(c, sides));
  }
  return result;
}

bool CanFail(const Lifting& c) {
  const Failure failure = TraitsOf(c.node()).failure;
  return failure == Failure::kMayFail ||
         (failure == Failure::kFailsOnDivisors &&
          IsInteger(c.InputType(0).dtype));
}

Operand HarmlessOperand(Lifting& c, DType dtype) {
  if (dtype != DType::kString) return 1;
  return c.op() == "StringToNumber"
             ? c.String("1")
             : c.Fail(absl::UnimplementedError("it could fail on the padding"));
}

// For each axis of the result that varies, which elements hold data.
std::vector<Value> OccupiedInResult(Lifting& c, const Padded& result, int rank,
                                    const std::vector<Padded>& operands) {
  std::vector<Value> masks;
  for (const int axis : result.varying_axes()) {
    for (int i = 0; i < operands.size(); ++i) {
      const int own_axis = axis - rank + c.InputRank(i);
      if (!operands[i].Varies(own_axis)) continue;
      masks.push_back(RaiseRank(c, operands[i].Occupied(c, own_axis),
                                c.Constant(rank + 1)));
      break;
    }
  }
  return masks;
}

absl::Status ConvertPointwise(Lifting& c) {
  const int rank = c.OutputType(0).shape.rank();
  if (IgnoresUnequalShapes(c)) {
    return Stays(
        "it gives a scalar if its operands differ in size",
        "Write tf.equal or tf.not_equal in the place of the operator.");
  }
  if (rank < 0) return c.Decline("the rank of its result is not known");
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.InputRank(i) < 0 || c.InputRank(i) > rank ||
        (c.op() == "Select" && c.InputRank(i) != rank))
      return c.Decline("the ranks of its inputs may differ");
  }
  std::vector<Padded> operands;
  const Padded result = BroadcastInputs(c, rank, operands);
  const Smoothness smoothness =
      CanFail(c) ? Smoothness::kWild : SmoothnessOf(c.node());
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (!operands[i].value()) continue;
    const bool fills =
        smoothness == Smoothness::kTame && IsInexact(c.InputType(i).dtype);
    SetDense(c, i, fills ? operands[i].Filled(c, 1) : operands[i].value());
  }
  std::vector<Value> inputs = AlignInputs(c);
  if (smoothness == Smoothness::kWild) {
    const std::vector<Value> masks =
        OccupiedInResult(c, result, rank, operands);
    for (Value& input : inputs) {
      if (!input || input.node()->Is("Const") ||
          !(CanFail(c) || IsInexact(input.dtype())))
        continue;
      for (const Value mask : masks)
        input = c.Select(mask, input, HarmlessOperand(c, input.dtype()));
    }
  }
  return c.ReturnLifted({result.WithValue(c.Reuse(inputs))});
}

// The message of a check shows the padding too.
absl::Status ConvertPaddedAssert(Lifting& c) {
  for (int i = 1; i < c.num_inputs(); ++i) KeepPadding(c, i);
  return ConvertDense(c, Regular());
}

}  // namespace

void RegisterPaddedPointwise(LiftingRegistry& padded) {
  for (const OpTraits& op : OpTable()) {
    if (op.is_pointwise()) padded.Add(op.name, ConvertPointwise);
  }
  padded.Add({"OnesLike", "Select", "ZerosLike"}, ConvertPointwise);
  padded.Add("Assert", ConvertPaddedAssert);
}

}  // namespace hoist
