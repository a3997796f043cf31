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

// The kernel rounds the length in the same way, and adds up its steps as Cumsum
// does. Grappler would turn a RealDiv into a product.
absl::Status ConvertRealRange(Lifting& c) {
  const DType dtype = c.OutputType(0).dtype;
  if (dtype != DType::kFloat && dtype != DType::kDouble)
    return c.Decline("its bounds are of 16 bits, and differ between rows");
  const auto input = [&](int i) {
    return c.Op("StopGradient", {c.Batched(i)});
  };
  const Value start = input(0);
  const Value delta = input(2);
  const Value steps = c.Op("DivNoNan", {c.Sub(input(1), start), delta});
  const Value is_valid = c.Op("LogicalAnd", {c.Op("GreaterEqual", {steps, 0}),
                                             c.Op("NotEqual", {delta, 0})});
  const Value lengths =
      CheckedSize(c, CheckedAll(c, c.Cast(c.Op("Ceil", {steps}), DType::kInt32),
                                is_valid, "A range runs the wrong way."));
  const Value is_first = c.Op("Equal", {c.Range(0, Longest(c, lengths)), 0});
  const Value terms = c.Select(is_first, Column(c, start), Column(c, delta));
  return c.ReturnLifted({Padded{c.Op("Cumsum", {terms, 1}), lengths}});
}

absl::Status ConvertRange(Lifting& c) {
  if (!IsInteger(c.OutputType(0).dtype)) return ConvertRealRange(c);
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

absl::Status BroadcastToOwnShape(Lifting& c, int value, int shape) {
  const std::vector<Value> sizes = SizesIn(c, shape);
  const int rank = static_cast<int>(sizes.size());
  const int added = rank - RankOfInput(c, value);
  if (added < 0) return c.Decline("its input has too many axes");
  Padded x = c.PaddedInput(value);
  Padded result = Regular();
  Operands capacities = {c.rows()};
  for (int axis = 0; axis < rank; ++axis) {
    const int own = axis - added;
    const Dim known = own >= 0 ? c.InputType(value).shape.dim(own) : 1;
    const bool is_repeated = known == 1;
    Value size = CheckedSize(c, sizes[axis]);
    if (!is_repeated && known.SameAs(c.OutputType(0).shape.dim(axis))) {
      size = x.Size(c, own);
    } else if (!is_repeated && (x.Varies(own) || size.rank() != 0)) {
      const Value length = x.Size(c, own);
      size = CheckedAll(
          c, size, c.Op("Equal", {BroadcastLength(c, {size, length}), size}),
          "A tensor does not broadcast to its shape.");
      x = x.Rearranged(c.batch(), own, size, [&](Value j) {
        return c.Op("Minimum", {j, Column(c, c.Sub(length, 1))});
      });
    }
    result = result.WithSize(axis, size);
    capacities.emplace_back(!is_repeated && x.Varies(own) ? x.Capacity(c, own)
                                                          : Longest(c, size));
  }
  const Value rows = RaiseRank(c, x.value(), c.Constant(rank + 1));
  if (c.packs() && result.varying_axes() == std::vector{0} &&
      x.varying_axes().empty() && rows.shape().dim(1) == 1) {
    const Packed items = Packed::OfLengths(c, result.lengths());
    capacities.erase(capacities.begin());
    capacities[0] = c.DimOf(items.owners(), 0);
    return c.ReturnLifted({items.WithValue(c.BroadcastTo(
        items.Spread(c, c.Squeeze(rows, {1})), c.Vector(capacities)))});
  }
  return c.ReturnLifted(
      {result.WithValue(c.BroadcastTo(rows, c.Vector(capacities)))});
}

absl::Status ConvertFill(Lifting& c) { return BroadcastToOwnShape(c, 1, 0); }

absl::Status ConvertBroadcastTo(Lifting& c) {
  return BroadcastToOwnShape(c, 0, 1);
}

absl::Status ConvertOwnDraw(Lifting& c) {
  const std::vector<Value> sizes = SizesIn(c, 0);
  Padded result = Regular();
  Operands capacities;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    result = result.WithSize(axis, CheckedSize(c, sizes[axis]));
    capacities.emplace_back(Longest(c, sizes[axis]));
  }
  c.SetInput(0, Uniform{c.Vector(capacities)});
  return ConvertDense(c, result);
}

}  // namespace

void RegisterPaddedSources(Converters& converters) {
  LiftingRegistry& sources = converters.sources;
  sources.Add("Range", ConvertRange, "it is of integers, float32 or float64");
  sources.Add("Fill", ConvertFill);
  sources.Add({"RandomStandardNormal", "RandomUniform", "RandomUniformInt",
               "TruncatedNormal"},
              ConvertOwnDraw);
  converters.AddSource(converters.padded, {"BroadcastTo"}, ConvertBroadcastTo);
}

}  // namespace hoist
