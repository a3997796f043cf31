
#include <algorithm>
#include <vector>

#include "hoist/converters/common/lengths.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/speculation.h"

namespace hoist {
namespace {

// Gives the operands one capacity and one length, which it returns.
Value BroadcastLengths(Lifting& c, const std::vector<Padded*>& operands,
                       bool same_size) {
  const Padded& first = *operands[0];
  if (same_size) {
    for (Padded* operand : operands)
      *operand = operand->WithLengths(first.lengths());
  }
  if (std::ranges::all_of(
          operands, [&](const Padded* x) { return x->HasLengthsOf(first); })) {
    Padded::Agree(c, operands);
    return first.lengths();
  }
  std::vector<Value> own(operands.size());
  std::ranges::transform(operands, own.begin(), &Padded::lengths);
  const Value lengths = BroadcastLength(c, own);
  for (Padded* x : operands) {
    const Value last = c.ExpandDims(c.Sub(x->lengths(), 1), 1);
    *x = x->Rearranged(c.batch(), lengths,
                       [&](Value j) { return c.Op("Minimum", {j, last}); });
  }
  return lengths;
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

absl::Status ConvertPointwise(Lifting& c) {
  const int rank = c.OutputType(0).shape.rank();
  if (rank < 0 || IgnoresUnequalShapes(c))
    return c.Decline("the rank of its result is not known");
  const int padded = FirstPaddedInput(c);
  const int from_end = c.PaddedInput(padded).axis() - c.InputRank(padded);

  // The inputs that extend along the axis, and are not just repeated.
  std::vector<Padded> along(c.num_inputs());
  std::vector<Padded*> operands;
  bool same_size = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const Shape& shape = c.InputType(i).shape;
    if (!shape.has_rank() || shape.rank() > rank ||
        (c.op() == "Select" && shape.rank() != rank))
      return c.Decline("the ranks of its inputs may differ");
    if (!shape.Axis(from_end) || shape.dim(from_end) == 1) {
      if (c.IsPadded(i)) return c.Decline(kOneAxisOnly);
      continue;
    }
    operands.push_back(&(along[i] = PaddedAlong(c, i, *shape.Axis(from_end))));
    same_size &=
        shape.dim(from_end).SameAs(c.InputType(padded).shape.dim(from_end));
  }
  const Value lengths = BroadcastLengths(c, operands, same_size);
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (along[i].value()) SetDense(c, i, along[i].value());
  }

  std::vector<Value> inputs = AlignInputs(c);
  const Smoothness smoothness =
      CanFail(c) ? Smoothness::kWild : SmoothnessOf(c.node());
  if (smoothness != Smoothness::kLinear) {
    const Value occupied =
        Padded{inputs[padded], lengths, rank + from_end}.Occupied(c);
    for (int i = 0; i < c.num_inputs(); ++i) {
      if (!CanFail(c) && !IsInexact(inputs[i].dtype())) continue;
      const bool is_constant = inputs[i] && inputs[i].node()->Is("Const");
      if (along[i].value() || (smoothness == Smoothness::kWild && !is_constant))
        inputs[i] = c.Select(occupied, inputs[i],
                             HarmlessOperand(c, inputs[i].dtype()));
    }
  }
  return c.ReturnLifted({Padded{c.Reuse(inputs), lengths, rank + from_end}});
}

}  // namespace

void RegisterPaddedPointwise(LiftingRegistry& padded) {
  for (const OpTraits& op : OpTable()) {
    if (op.is_pointwise()) padded.Add(op.name, ConvertPointwise);
  }
  padded.Add({"OnesLike", "Select", "ZerosLike"}, ConvertPointwise);
}

}  // namespace hoist
