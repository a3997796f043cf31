// Ops whose result has a size that each row computes for itself.

#include <cstdint>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Value InputColumn(Lifting& c, int input) {
  return c.ExpandDims(c.Input(input), -1);
}

// How many steps lead from `start` to `limit`, rounded up. Their difference may
// overflow, so each is divided by itself.
Value CountSteps(Builder& b, Value start, Value limit, Value delta) {
  if (delta.type().Int() == 1)
    return start.type().Int() == 0 ? limit : b.Sub(limit, start);
  const auto rest = [&](Value x) {
    return b.Op("Abs", {b.Op("FloorMod", {x, delta})});
  };
  const Value whole =
      b.Sub(b.Op("FloorDiv", {limit, delta}), b.Op("FloorDiv", {start, delta}));
  return b.Add(whole, b.Cast(b.Op("Greater", {rest(limit), rest(start)}),
                             delta.dtype()));
}

// With floats, the length would depend on how the kernel rounds.
absl::Status ConvertRange(Lifting& c) {
  if (!IsInteger(c.OutputType(0).dtype))
    return c.Decline("its bounds are floats that differ between rows");
  const Value start = c.Input(0);
  const Value limit = c.Input(1);
  const Value delta = c.Input(2);
  const Value count = CountSteps(c, start, limit, delta);
  Value is_valid = c.Op("GreaterEqual", {limit, start});
  if (delta.type().Int().value_or(0) <= 0)
    is_valid = c.Select(c.Op("Greater", {delta, 0}), is_valid,
                        c.Op("LessEqual", {limit, start}));
  Value lengths = CheckedAll(c, c.Cast(count, DType::kInt32), is_valid,
                             "A range runs the wrong way.");
  if (start.type().Int() != 0 || count.dtype() != DType::kInt32) {
    const Value kept = c.Cast(c.Op("Maximum", {lengths, 0}), count.dtype());
    lengths = CheckedAll(c, lengths, c.Op("Equal", {kept, count}),
                         "A range is too long.");
  }
  if (c.packs()) {
    const Packed items = Packed::OfLengths(c, lengths);
    return c.ReturnLifted({items.WithValue(items.Count(c, start, delta))});
  }
  const Value capacity = Longest(c, lengths);
  const Value steps = c.Cast(c.Range(0, capacity), start.dtype());
  const Value values =
      c.Add(InputColumn(c, 0), c.Mul(steps, InputColumn(c, 2)));
  return c.ReturnLifted(
      {Padded{c.BroadcastTo(values, c.Vector({c.rows(), capacity})), lengths}});
}

// Each row's entry for `axis` in a vector input.
Value EntryFor(Lifting& c, int input, int axis) {
  return c.Cast(c.Gather(c.Batched(input), axis, 1), DType::kInt32);
}

absl::Status BroadcastToOwnShape(Lifting& c, int value, int shape) {
  const int axis = VaryingAxis(c);
  const Shape& result = c.OutputType(0).shape;
  const Shape& source = c.InputType(value).shape;
  const int from_end = axis - result.rank();
  if (!source.has_rank() ||
      (source.Axis(from_end) && source.dim(from_end) != 1))
    return c.Decline(
        "it is not known to repeat its input along the axis that differs");
  const Value lengths = EntryFor(c, shape, axis);
  Operands sizes = {c.rows()};
  for (int i = 0; i < result.rank(); ++i)
    sizes.emplace_back(i == axis ? Longest(c, lengths)
                                 : c.sizes().Size(c, result.dim(i)));
  const Value x = RaiseRank(c, c.Batched(value), c.Constant(result.rank() + 1));
  return c.ReturnLifted(
      {Padded{c.BroadcastTo(x, c.Vector(sizes)), lengths, axis}});
}

absl::Status ConvertFill(Lifting& c) { return BroadcastToOwnShape(c, 1, 0); }

absl::Status ConvertBroadcastTo(Lifting& c) {
  return BroadcastToOwnShape(c, 0, 1);
}

absl::Status ConvertTile(Lifting& c) {
  const int axis = VaryingAxis(c);
  const Value times = EntryFor(c, 1, axis);
  Operands multiples = {1};
  for (int i = 0; i < c.OutputType(0).shape.rank(); ++i) {
    const auto& elements = c.InputType(1).elements;
    if (i != axis && !elements) return c.Decline(kOneAxisOnly);
    multiples.emplace_back(i == axis ? Longest(c, times)
                                     : c.sizes().Size(c, (*elements)[i]));
  }
  return c.ReturnLifted(
      {Padded{c.Reuse({c.Batched(0), c.Vector(multiples)}),
              c.Mul(times, c.Element(c.RowShape(0), axis)), axis}});
}

}  // namespace

void RegisterPaddedSources(LiftingRegistry& sources) {
  constexpr char kOneSize[] = "one size may differ by row";
  sources.Add("Range", ConvertRange, "it is of integers");
  sources.Add("Fill", ConvertFill, kOneSize);
  sources.Add("BroadcastTo", ConvertBroadcastTo, kOneSize);
  sources.Add("Tile", ConvertTile, kOneSize);
}

}  // namespace hoist
