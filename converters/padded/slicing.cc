// Ops that cut, extend or join along an axis whose size differs by row.

#include "hoist/converters/array/slicing.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/converters/padded/runs.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

using Kind = SliceStep::Kind;

Value Column(Builder& b, Value x) { return b.ExpandDims(x, -1); }

// No axis that Hoist handles is longer, so all beyond it means the same.
constexpr int64_t kFar = std::numeric_limits<int32_t>::max();

// An element of a vector input in int32, whether it is batched or not.
Value Position(Lifting& c, int input, int index) {
  const Value position = ElementOf(c, input, index).value;
  if (position.dtype() != DType::kInt64) return c.Cast(position, DType::kInt32);
  return c.Cast(c.Op("Maximum", {c.Op("Minimum", {position, kFar}), -kFar}),
                DType::kInt32);
}

Value FromFront(Builder& b, Value position, Value length) {
  if (position.type().Int() >= 0) return position;
  return b.Select(b.Op("Less", {position, 0}), b.Add(position, length),
                  position);
}

Value ForEachRow(Lifting& c, Value x) { return x.rank() == 0 ? c.Tile(x) : x; }

Lifted TakeRange(Lifting& c, const RunSource& source, Value length,
                 const SliceStep& step, int64_t stride) {
  const Value low = c.Constant(stride > 0 ? 0 : -1);
  const Value high = stride > 0 ? length : c.Sub(length, 1);
  const auto place = [&](int input) {
    const Value position = Position(c, input, step.entry);
    if (position.type().Int() == 0 && stride > 0) return position;
    return c.Op("Minimum",
                {c.Op("Maximum", {FromFront(c, position, length), low}), high});
  };
  const Value first = step.has_begin ? place(1) : stride > 0 ? low : high;
  const Value last = step.has_end ? place(2) : stride > 0 ? high : low;
  Value count = last;
  if (first.type().Int() != 0 || stride < 0)
    count = c.Op("Maximum",
                 {stride > 0 ? c.Sub(last, first) : c.Sub(first, last), 0});
  if (const int64_t size = std::abs(stride); size != 1)
    count = c.Add(c.Op("FloorDiv", {c.Sub(count, 1), size}), 1);
  return TakeRun(c, source, first, count, stride);
}

Batched TakeItem(Lifting& c, const Padded& source, const SliceStep& step) {
  const Value index =
      ForEachRow(c, FromFront(c, Position(c, 1, step.entry), source.lengths()));
  const Value checked =
      CheckedAll(c, index, c.Op("Less", {index, source.lengths()}),
                 "A slice index is out of bounds.");
  return Batched{c.Gather(source.value(), checked, source.axis() + 1, 1)};
}

// The other axes are sliced first, with the one that differs taken whole.
absl::Status ConvertStridedSlice(Lifting& c) {
  const Padded input = c.PaddedInput(0);
  SliceMasks masks = SliceMasks::FromAttrs(c.attrs());
  std::optional<std::vector<int64_t>> strides = c.InputType(3).Ints();
  const auto steps =
      DecodeSlice(masks, strides ? std::ssize(*strides) : -1, c.InputRank(0));
  if (!steps || std::ranges::count(*strides, 0) > 0)
    return c.Decline("its strides or the rank of its input are not known");
  const auto step = std::ranges::find_if(*steps, [&](const SliceStep& step) {
    if (c.IsPadded(0)) return step.axis == input.axis();
    return step.kind == Kind::kRange &&
           ((step.has_begin && ElementOf(c, 1, step.entry).batched) ||
            (step.has_end && ElementOf(c, 2, step.entry).batched));
  });
  if (step == steps->end())
    return c.Decline("the size of its slice may differ between rows");
  int64_t stride = 1;
  if (step->entry >= 0) {
    std::swap(stride, (*strides)[step->entry]);
    const int64_t bit = int64_t{1} << step->entry;
    masks.begin |= bit;
    masks.end |= bit;
    masks.shrink &= ~bit;
  }
  const Value length =
      c.IsPadded(0) ? input.lengths() : c.Element(c.RowShape(0), step->axis);
  const auto axis = std::count_if(
      steps->begin(), step,
      [](const SliceStep& before) { return before.kind != Kind::kIndex; });
  const auto [sliced, is_batched] = SliceRows(
      c, masks, c.Constant(*strides, c.InputType(3).dtype), StaysShared(c));
  const RunSource rest{sliced, !is_batched, static_cast<int>(axis)};
  if (step->kind == Kind::kIndex)
    return c.ReturnLifted(
        {TakeItem(c, {rest.value, length, rest.axis}, *step)});
  return c.ReturnLifted(
      {TakeRange(c, rest, length, *step, std::clamp(stride, -kFar, kFar))});
}

int AxisThatDiffers(Lifting& c) {
  if (c.InputRank(0) < 0)
    c.Fail(absl::UnimplementedError("the rank of its input is not known"));
  return c.IsPadded(0) ? c.PaddedInput(0).axis() : VaryingAxis(c);
}

absl::Status ConvertSlice(Lifting& c) {
  const int axis = AxisThatDiffers(c);
  const bool is_shared = StaysShared(c);
  const Padded whole = is_shared ? Padded{c.ExpandDims(c.Uniform(0), 0),
                                          c.Element(c.RowShape(0), axis), axis}
                                 : PaddedAlong(c, 0, axis);
  Operands begin = {0};
  Operands size = {-1};
  for (int i = 0; i < c.InputRank(0); ++i) {
    begin.push_back(i == axis ? Operand(0) : UniformElement(c, 1, i));
    size.push_back(i == axis ? Operand(-1) : UniformElement(c, 2, i));
  }
  const DType index_type = c.InputType(1).dtype;
  const RunSource source{
      c.Reuse({whole.value(), c.Cast(c.Vector(begin), index_type),
               c.Cast(c.Vector(size), index_type)}),
      is_shared, axis};
  const Value first = Position(c, 1, axis);
  const Value wanted = Position(c, 2, axis);
  const Value rest = c.Sub(whole.lengths(), first);
  const Value count = c.Select(c.Op("Equal", {wanted, -1}), rest, wanted);
  const Value fits = c.Op(
      "LogicalAnd", {c.Op("GreaterEqual", {c.Op("Minimum", {first, count}), 0}),
                     c.Op("LessEqual", {count, rest})});
  return c.ReturnLifted(
      {TakeRun(c, source, first,
               CheckedAll(c, count, fits, "A slice is out of bounds."))});
}

// The axis that differs gets one item of the constant, which all margins read.
absl::Status ConvertPad(Lifting& c) {
  const int axis = AxisThatDiffers(c);
  Padded source = PaddedAlong(c, 0, axis);
  const auto& known = c.InputType(1).elements;
  const auto margin = [&](int index) {
    if (known && index < known->size() && c.sizes().Has((*known)[index]))
      return c.sizes().Size(c, (*known)[index]);
    const Value paddings = index / 2 == axis ? c.Input(1) : c.Uniform(1);
    return c.Cast(c.Gather(c.Gather(paddings, index / 2, -2), index % 2, -1),
                  DType::kInt32);
  };
  Operands margins = {0, 0};
  for (int i = 0; i < 2 * c.InputRank(0); ++i)
    margins.push_back(i / 2 == axis ? Operand(i % 2) : margin(i));
  Operands inputs = {source.value(), c.Reshape(c.Vector(margins), {-1, 2})};
  if (c.num_inputs() > 2) inputs.emplace_back(c.Uniform(2));
  const Value constant_at = source.Capacity(c);
  source = source.WithValue(c.Reuse(inputs));
  const Value before = margin(2 * axis);
  const Value lengths =
      c.Add(source.lengths(), c.Add(before, margin(2 * axis + 1)));
  return c.ReturnLifted({source.Rearranged(c.batch(), lengths, [&](Value j) {
    const Value own = c.Sub(j, Column(c, before));
    const Value inside =
        c.Op("LogicalAnd", {c.Op("GreaterEqual", {own, 0}),
                            c.Op("Less", {own, Column(c, source.lengths())})});
    return c.Select(inside, own, constant_at);
  })});
}

absl::Status ConvertConcat(Lifting& c) {
  const int count = c.num_inputs() - 1;
  const std::optional<int64_t> given = c.InputType(count).Int();
  const std::optional<int> joined_axis =
      given ? c.OutputType(0).shape.Axis(*given) : std::nullopt;
  if (!joined_axis) return c.Decline("its axis is not known");
  const int axis = c.PaddedInput(FirstPaddedInput(c)).axis();
  std::vector<Padded> parts(count);
  std::vector<Padded*> all(count);
  for (int i = 0; i < count; ++i)
    all[i] = &(parts[i] = PaddedAlong(c, i, axis));
  if (axis != *joined_axis) Padded::Agree(c, all);
  Operands inputs;
  for (const Padded& part : parts) inputs.emplace_back(part.value());
  inputs.emplace_back(*joined_axis + 1);
  const Padded joined{c.Reuse(inputs), parts[0].lengths(), axis};
  if (axis != *joined_axis) return c.ReturnLifted({joined});

  std::vector<Value> ends = {parts[0].lengths()};
  for (int i = 1; i < count; ++i)
    ends.push_back(c.Add(ends.back(), parts[i].lengths()));
  // What comes after a part skips that part's padding.
  return c.ReturnLifted(
      {joined.Rearranged(c.batch(), ends.back(), [&](Value j) {
        Value position = j;
        for (int i = 0; i + 1 < count; ++i) {
          const Value padding = c.Sub(parts[i].Capacity(c), parts[i].lengths());
          position =
              c.Add(position, c.Select(c.Op("Less", {j, Column(c, ends[i])}), 0,
                                       Column(c, padding)));
        }
        return position;
      })});
}

absl::Status ConvertReverse(Lifting& c) {
  Padded x = c.PaddedInput(0);
  const auto axes = c.InputType(1).Ints();
  if (!axes || !c.IsPadded(0)) return c.Decline("its axes are not known");
  x = x.WithValue(
      c.Reuse({x.value(), c.BatchedAxis(c.Uniform(1), c.InputRank(0))}));
  if (std::ranges::none_of(*axes, [&](int64_t axis) {
        return c.InputType(0).shape.Axis(axis) == x.axis();
      }))
    return c.ReturnLifted({x});
  // The padding has come to the front.
  return c.ReturnLifted(
      {TakeRun(c, {x.value(), false, x.axis()},
               c.Sub(x.Capacity(c), x.lengths()), x.lengths())});
}

}  // namespace

void RegisterPaddedSlicing(Converters& converters) {
  constexpr char kOneAxis[] = "the size along one axis may differ by row";
  for (LiftingRegistry* registry :
       {&converters.padded_sources, &converters.padded}) {
    registry->Add("StridedSlice", ConvertStridedSlice, kOneAxis);
    registry->Add("Slice", ConvertSlice, kOneAxis);
    registry->Add({"Pad", "PadV2"}, ConvertPad, kOneAxis);
  }
  converters.padded.Add("ConcatV2", ConvertConcat);
  converters.padded.Add("ReverseV2", ConvertReverse);
}

}  // namespace hoist
