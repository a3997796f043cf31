#include "hoist/graph/pointwise.h"

#include <algorithm>
#include <vector>

#include "hoist/converters/common.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/vectorization/speculation.h"

namespace hoist {
namespace {

// Gives the operands one capacity and one length, which it returns. As always,
// a length of 1 stands for any.
Value BroadcastLengths(Conversion& c, const std::vector<Lifted*>& operands,
                       bool same_size) {
  const Lifted& first = *operands[0];
  if (same_size) {
    for (Lifted* operand : operands) operand->lengths = first.lengths;
  }
  if (std::ranges::all_of(operands, [&](const Lifted* x) {
        return HaveSameLengths(*x, first);
      })) {
    Agree(c, operands);
    return first.lengths;
  }
  Value lengths = first.lengths;
  for (const Lifted* x : absl::MakeConstSpan(operands).subspan(1)) {
    const Value is_one = c.Op("Equal", {x->lengths, 1});
    lengths = c.Select(c.Op("Equal", {lengths, 1}), x->lengths, lengths);
    lengths = CheckedAll(
        c, lengths,
        c.Op("LogicalOr", {is_one, c.Op("Equal", {x->lengths, lengths})}),
        "The operands of an op do not broadcast.");
  }
  for (Lifted* x : operands) {
    const Value last = c.ExpandDims(c.Sub(x->lengths, 1), 1);
    *x = Rearrange(c, *x, lengths,
                   [&](Value j) { return c.Op("Minimum", {j, last}); });
  }
  return lengths;
}

bool CanFail(const Conversion& c) {
  const PointwiseOp* op = FindPointwiseOp(c.op());
  return op != nullptr && (op->failure == Failure::kOnSomeValues ||
                           (op->failure == Failure::kOnIntegers &&
                            IsInteger(c.InputType(0).dtype)));
}

Operand HarmlessOperand(Conversion& c, DType dtype) {
  if (dtype != DType::kString) return 1;
  return c.op() == "StringToNumber"
             ? c.String("1")
             : c.Fail(absl::UnimplementedError("it could fail on the padding"));
}

absl::Status ConvertPointwise(Conversion& c) {
  const int rank = c.OutputType(0).shape.rank();
  if (rank < 0 || (c.attrs().Find("incompatible_shape_error") != nullptr &&
                   !c.Attr<bool>("incompatible_shape_error")))
    return c.Decline("the rank of its result is not known");
  int padded = 0;
  while (!IsPadded(c, padded)) ++padded;
  const int from_end = c.state().inputs[padded].axis - c.InputRank(padded);

  // The inputs that extend along the axis, and are not just repeated.
  std::vector<Lifted> along(c.num_inputs());
  std::vector<Lifted*> operands;
  bool same_size = true;
  for (int i = 0; i < c.num_inputs(); ++i) {
    const Shape& shape = c.InputType(i).shape;
    if (!shape.has_rank() || shape.rank() > rank ||
        (c.op() == "Select" && shape.rank() != rank))
      return c.Decline("the ranks of its inputs may differ");
    if (!shape.Axis(from_end) || shape.dim(from_end) == 1) {
      if (IsPadded(c, i)) return c.Decline(kOneAxisOnly);
      continue;
    }
    operands.push_back(&(along[i] = PaddedAlong(c, i, *shape.Axis(from_end))));
    same_size &=
        shape.dim(from_end).SameAs(c.InputType(padded).shape.dim(from_end));
  }
  const Value lengths = BroadcastLengths(c, operands, same_size);
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (along[i].value) SetDense(c, i, along[i].value);
  }

  std::vector<Value> inputs = AlignInputs(c);
  const Smoothness smoothness =
      CanFail(c) ? Smoothness::kWild : SmoothnessOf(c.state().node);
  if (smoothness != Smoothness::kLinear) {
    const Value occupied = BatchOf(c).Occupied(
        {Form::kPadded, inputs[padded], lengths, rank + from_end});
    for (int i = 0; i < c.num_inputs(); ++i) {
      if (!CanFail(c) && !IsInexact(inputs[i].dtype())) continue;
      const bool is_constant = inputs[i] && inputs[i].node()->Is("Const");
      if (along[i].value || (smoothness == Smoothness::kWild && !is_constant))
        inputs[i] = c.Select(occupied, inputs[i],
                             HarmlessOperand(c, inputs[i].dtype()));
    }
  }
  return ReturnLifted(
      c, {{Form::kPadded, c.Reuse(inputs), lengths, rank + from_end}});
}

}  // namespace

void RegisterPaddedPointwise(ConverterRegistry& padded) {
  for (const PointwiseOp& op : PointwiseOps())
    padded.Add(op.name, ConvertPointwise);
  padded.Add({"OnesLike", "Select", "ZerosLike"}, ConvertPointwise);
}

}  // namespace hoist
