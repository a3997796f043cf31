// Ops that tell the shape of a packed tensor, cut it, or join several.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/converters/array/slicing.h"
#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/reductions.h"

namespace hoist {
namespace {

// Each part's items go behind those of the parts before it, row by row.
absl::Status JoinItems(Lifting& c, int count) {
  std::vector<Packed> parts(count);
  for (int i = 0; i < count; ++i) parts[i] = c.PackedInput(i);
  Value lengths = parts[0].lengths();
  for (const Packed& part : absl::MakeConstSpan(parts).subspan(1))
    lengths = c.Add(lengths, part.lengths());
  const Packed joined = Packed::OfLengths(c, lengths);
  Value start = joined.Starts(c);
  Operands inputs;
  for (const Packed& part : parts) {
    inputs.emplace_back(part.Count(c, start));
    start = c.Add(start, part.lengths());
  }
  for (const Packed& part : parts) inputs.emplace_back(part.value());
  return ReturnLike(c, joined, c.Op("DynamicStitch", inputs));
}

absl::Status ConvertPackedConcat(Lifting& c) {
  const int count = c.num_inputs() - 1;
  return KnownAxis(c, c.OutputType(0).shape, c.InputType(count).Int()) == 0
             ? JoinItems(c, count)
             : ConvertItemwise(c, 0, count);
}

absl::Status ConvertPackedPack(Lifting& c) {
  return KnownAxis(c, c.OutputType(0).shape, c.Attr<int64_t>("axis")) == 0
             ? c.Decline(kMixesItems)
             : ConvertItemwise(c, 0, c.num_inputs());
}

absl::Status ConvertPackedReshape(Lifting& c) {
  const Packed x = c.PackedInput(0);
  const Shape& result = c.OutputType(0).shape;
  if (result.rank() < 1 || !c.sizes().Has(result.Row()))
    return c.Decline(kMixesItems);
  const Value item = c.sizes().ShapeVector(c, result.Row());
  const auto reshaped = [&](Value total) {
    return c.Reshape(x.value(), c.Vector({total, item}));
  };
  if (result.dim(0).SameAs(c.InputType(0).shape.dim(0)))
    return c.ReturnLifted({x.WithValue(reshaped(c.DimOf(x.value(), 0)))});
  const std::vector<Value> sizes = ReshapedSizes(c);
  HOIST_RETURN_IF_ERROR(c.status());
  const Value fits =
      c.Op("Equal", {c.Mul(x.lengths(), c.Product(c.DimsOf(x.value(), 1))),
                     c.Mul(sizes[0], c.Product(item))});
  const Slots slots(c, sizes[0]);
  return c.ReturnLifted({slots.Unfold(reshaped(CheckedAll(
      c, slots.total(), fits, "A row does not fit its new shape.")))});
}

// `items` has those of `x`.
Lifted TakeRun(Lifting& c, const Packed& x, Value items, const Run& run) {
  const Slots slots(c, run.count);
  const Value first = c.Add(x.Starts(c), run.first);
  return slots.Unfold(
      GatherDensely(c, items, slots.places().Count(c, first, run.stride)));
}

// The other axes are sliced first, for all items.
absl::Status ConvertPackedStridedSlice(Lifting& c) {
  const std::vector<SliceStep> steps = StepsOf(c);
  if (steps.empty() || steps[0].axis != 0) return c.Decline(kMixesItems);
  const Packed x = c.PackedInput(0);
  SliceMasks masks = SliceMasks::FromAttrs(c.attrs());
  std::vector<int64_t> strides =
      c.InputType(3).Ints().value_or(std::vector<int64_t>());
  TakeWhole(steps[0], masks, strides);
  Operands begin(strides.size(), 0);
  Operands end(strides.size(), 0);
  bool slices_items = false;
  for (const SliceStep& step : absl::MakeConstSpan(steps).subspan(1)) {
    slices_items |= !TakesAll(c, step);
    if (step.entry < 0 || step.axis < 0) continue;
    begin[step.entry] = UniformElement(c, 1, step.entry);
    end[step.entry] = UniformElement(c, 2, step.entry);
  }
  const DType dtype = c.InputType(3).dtype;
  const Value items =
      slices_items
          ? c.Reuse({x.value(), c.Cast(c.Vector(begin), dtype),
                     c.Cast(c.Vector(end), dtype), c.Constant(strides, dtype)},
                    masks.ToAttrs())
          : x.value();
  if (TakesAll(c, steps[0])) return c.ReturnLifted({x.WithValue(items)});
  const Run run = RunOf(c, steps[0], x.lengths());
  if (steps[0].kind == SliceStep::Kind::kIndex)
    return c.Return(GatherDensely(c, items, c.Add(x.Starts(c), run.first)));
  return c.ReturnLifted({TakeRun(c, x, items, run)});
}

absl::Status ConvertPackedSlice(Lifting& c) {
  const Packed x = c.PackedInput(0);
  Operands begin = {0};
  Operands size = {-1};
  for (int axis = 1; axis < c.InputRank(0); ++axis) {
    begin.emplace_back(UniformElement(c, 1, axis));
    size.emplace_back(UniformElement(c, 2, axis));
  }
  const auto in_int32 = [&](const Operands& x) {
    return c.Cast(c.Vector(x), DType::kInt32);
  };
  const Value items =
      c.Op("Slice", {x.value(), in_int32(begin), in_int32(size)});
  const Run run = RunOf(c, 0, x.lengths());
  return c.ReturnLifted({run.count == x.lengths() ? x.WithValue(items)
                                                  : TakeRun(c, x, items, run)});
}

absl::Status ConvertPackedReverse(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  if (!axes) return c.Decline("its axes are not known");
  if (axes->empty() || axes->front() != 0) return ConvertItemwise(c);
  const Packed x = c.PackedInput(0);
  const std::vector<int64_t> inner(axes->begin() + 1, axes->end());
  const Value items = inner.empty() ? x.value() : c.Reuse({x.value(), inner});
  const Value last = c.Sub(c.Add(x.Starts(c), x.lengths()), 1);
  return c.ReturnLifted(
      {x.WithValue(GatherDensely(c, items, x.Count(c, last, -1)))});
}

}  // namespace

void RegisterPackedLayout(LiftingRegistry& packed) {
  packed.Add("ConcatV2", ConvertPackedConcat);
  packed.Add("Pack", ConvertPackedPack);
  packed.Add("Reshape", ConvertPackedReshape);
  packed.Add("ReverseV2", ConvertPackedReverse);
  packed.Add({"Shape", "ShapeN"}, ConvertOwnShape);
  packed.Add("Size", ConvertOwnSize);
  packed.Add("Slice", ConvertPackedSlice);
  packed.Add("StridedSlice", ConvertPackedStridedSlice);
}

}  // namespace hoist
