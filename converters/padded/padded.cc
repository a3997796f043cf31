#include "hoist/converters/padded/padded.h"

#include <algorithm>
#include <cstdint>

#include "hoist/graph/status_macros.h"
#include "hoist/vectorization/engine.h"

namespace hoist {
namespace {

// Two slices up to one `n` compute their lengths apart, but alike.
bool ComputeSame(Value a, Value b, int depth) {
  if (a == b) return true;
  if (!a || !b || depth == 0 || a.dtype() != b.dtype()) return false;
  if (a.type().Ints())
    return a.type().Ints() == b.type().Ints() && a.shape() == b.shape();
  const Node& first = *a.node();
  const Node& second = *b.node();
  return first.op == second.op && !first.op->is_stateful &&
         !first.inputs.empty() && a.index() == b.index() &&
         AttrKey(first.attrs) == AttrKey(second.attrs) &&
         std::ranges::equal(first.inputs, second.inputs, [&](Value x, Value y) {
           return ComputeSame(x, y, depth - 1);
         });
}

Dim Capacity(const Lifted& padded) {
  return padded.value.shape().dim(padded.axis + 1);
}

Value Cut(Builder& b, const Lifted& padded, Value capacity) {
  const std::vector<int64_t> zeros(padded.axis + 2, 0);
  const std::vector<int64_t> ones(padded.axis + 2, 1);
  const Value end =
      b.Vector({std::vector<int64_t>(padded.axis + 1, 0), capacity});
  return b.Op("StridedSlice", {padded.value, zeros, end, ones},
              {{"end_mask", (1 << (padded.axis + 1)) - 1}});
}

}  // namespace

bool IsPadded(const Conversion& c, int input) {
  return input < c.num_inputs() &&
         c.state().inputs[input].form == Form::kPadded;
}

Lifted PaddedAlong(Conversion& c, int input, int axis) {
  if (!IsPadded(c, input)) {
    return {Form::kPadded, c.Batched(input),
            c.Tile(c.Element(c.RowShape(input), axis)), axis};
  }
  const Lifted& padded = c.state().inputs[input];
  if (padded.axis != axis) c.Fail(absl::UnimplementedError(kOneAxisOnly));
  return padded;
}

int VaryingAxis(Conversion& c) {
  const Dims& dims = c.OutputType(0).shape.dims();
  const auto varies = [&](Dim size) { return !c.state().sizes.Has(size); };
  if (std::ranges::count_if(dims, varies) == 1)
    return static_cast<int>(std::ranges::find_if(dims, varies) - dims.begin());
  c.Fail(
      absl::UnimplementedError("it is not known along which one axis its "
                               "result differs in size between rows"));
  return 0;
}

bool HaveSameLengths(const Lifted& a, const Lifted& b) {
  constexpr int kDepth = 8;
  return ComputeSame(a.lengths, b.lengths, kDepth);
}

Lifted Trim(Conversion& c, Lifted padded) {
  padded.value = Cut(c, padded, BatchOf(c).Longest(padded.lengths));
  return padded;
}

void Agree(Conversion& c, const std::vector<Lifted*>& operands) {
  Lifted& first = *operands[0];
  Value lengths = first.lengths;
  bool one_capacity = true;
  for (const Lifted* other : operands) {
    one_capacity &= Capacity(*other).SameAs(Capacity(first));
    if (HaveSameLengths(*other, first)) continue;
    lengths =
        CheckedAll(c, lengths, c.Op("Equal", {first.lengths, other->lengths}),
                   "The operands of an op differ in size.");
  }
  const Value capacity = one_capacity ? Value() : BatchOf(c).Longest(lengths);
  for (Lifted* operand : operands) {
    operand->lengths = lengths;
    if (capacity) operand->value = Cut(c, *operand, capacity);
  }
}

Value CheckedAll(Builder& b, Value x, Value condition,
                 std::string_view message) {
  return b.Checked(x, b.Op("All", {condition, b.Range(0, b.RankOf(condition))}),
                   message);
}

Lifted Regroup(Conversion& c, Value items, Value lengths) {
  const Value starts = c.Op("Cumsum", {lengths, 0}, {{"exclusive", true}});
  const Value positions =
      c.Add(c.ExpandDims(starts, 1), c.Range(0, BatchOf(c).Longest(lengths)));
  const Value last = c.Sub(c.DimOf(items, 0), 1);
  return {Form::kPadded, c.Gather(items, c.Op("Minimum", {positions, last})),
          lengths};
}

Lifted Rearrange(Conversion& c, const Lifted& source, Value lengths,
                 absl::FunctionRef<Value(Value)> position) {
  const int axis = source.axis + 1;
  const Value capacity = BatchOf(c).Longest(lengths);
  // Only the positions of padding can be out of range.
  const Value last = c.Sub(c.DimOf(source.value, axis), 1);
  const Value positions = c.Op(
      "Maximum", {c.Op("Minimum", {position(c.Range(0, capacity)), last}), 0});
  const Value by_row = c.BroadcastTo(positions, c.Vector({c.rows(), capacity}));
  return {Form::kPadded, c.Gather(source.value, by_row, axis, 1), lengths,
          source.axis};
}

void SetDense(Conversion& c, int input, Value value) {
  c.state().inputs[input] = {Form::kBatched, value};
}

void FillInput(Conversion& c, int input, const Operand& filler) {
  SetDense(c, input, BatchOf(c).FillPadding(c.state().inputs[input], filler));
}

absl::Status ConvertDense(Conversion& c, Value lengths, int axis) {
  HOIST_RETURN_IF_ERROR(c.status());
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (IsPadded(c, i)) return c.Decline(kOneAxisOnly);
  }
  HOIST_RETURN_IF_ERROR(
      c.state().engine.converters().tensors.Find(c.op())->convert(c));
  for (Lifted& output : c.state().outputs) {
    if (lengths) output = {Form::kPadded, output.value, lengths, axis};
  }
  return absl::OkStatus();
}

}  // namespace hoist
