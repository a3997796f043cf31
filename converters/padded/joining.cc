// Ops that extend a tensor: with another, with margins, or with itself.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {
namespace {

absl::Status ConvertConcat(Lifting& c) {
  const int count = c.num_inputs() - 1;
  const Shape& shape = c.OutputType(0).shape;
  const int along = KnownAxis(c, shape, c.InputType(count).Int());
  std::vector<Padded> parts = PaddedInputs(c, count);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (axis != along) AgreeAlong(c, parts, axis);
  }
  Operands inputs;
  std::vector<Value> ends;
  for (const Padded& part : parts) {
    inputs.emplace_back(part.value());
    const Value size = part.Size(c, along);
    ends.push_back(ends.empty() ? size : c.Add(ends.back(), size));
  }
  inputs.emplace_back(along + 1);
  const Padded joined = parts[0].WithValue(c.Reuse(inputs));
  if (std::none_of(parts.begin(), parts.end() - 1,
                   [&](const Padded& part) { return part.Varies(along); }))
    return c.ReturnLifted({joined.WithSize(along, ends.back())});

  // What comes after a part skips that part's padding.
  return c.ReturnLifted({joined.Rearranged(
      c.batch(), along, ends.back(),
      [&](Value j) {
        Value position = j;
        for (int i = 0; i + 1 < count; ++i) {
          if (!parts[i].Varies(along)) continue;
          const Value padding =
              c.Sub(parts[i].Capacity(c, along), parts[i].lengths(along));
          position =
              c.Add(position, c.Select(c.Op("Less", {j, Column(c, ends[i])}), 0,
                                       Column(c, padding)));
        }
        return position;
      },
      joined.Capacity(c, along))});
}

// Where the items of a row lie along one axis of a Pad's result.
struct Margins {
  Value before;
  Value own;
  Value size;
};

// All rows of the result have one size if inference has found it.
Margins MarginsOf(Lifting& c, const Padded& x, int axis) {
  const Value before = CheckedSize(c, SizeIn(c, 1, 2 * axis));
  const Value after = CheckedSize(c, SizeIn(c, 1, 2 * axis + 1));
  const Value own = x.Size(c, axis);
  const Dim known = c.OutputType(0).shape.dim(axis);
  return {before, own,
          c.sizes().Has(known) ? c.sizes().Size(c, known)
                               : c.Add(own, c.Add(before, after))};
}

bool HasMargins(const Lifting& c, int axis) {
  const auto& margins = c.InputType(1).elements;
  const size_t first = size_t{2} * axis;
  return !margins || margins->size() < first + 2 || (*margins)[first] != 0 ||
         (*margins)[first + 1] != 0;
}

// The op passes no gradient to its constant.
Value PaddingConstant(Lifting& c, Value like) {
  if (c.num_inputs() < 3) return c.Zeros(std::vector<int64_t>(), like.dtype());
  const Value constant = c.Op("StopGradient", {c.Input(2)});
  return c.IsBatched(2) ? RaiseRank(c, constant, c.RankOf(like)) : constant;
}

absl::Status ConvertPad(Lifting& c) {
  Padded x = c.PaddedInput(0);
  Value inside;
  for (int axis = 0; axis < RankOfInput(c, 0); ++axis) {
    if (!HasMargins(c, axis)) continue;
    const auto [before, own, size] = MarginsOf(c, x, axis);
    const Value capacity = Longest(c, size);
    const auto source = [&](Value j) { return c.Sub(j, Column(c, before)); };
    x = before.type().Int() == 0
            ? x.GrownTo(c, axis, capacity)
                  .CutTo(c, axis, capacity)
                  .WithSize(axis, size)
            : x.GrownTo(c, axis, c.Constant(1))
                  .Rearranged(c.batch(), axis, size, source);
    const Value places = source(c.ExpandDims(c.Range(0, capacity), 0));
    Value is_own = c.Op("Less", {places, Column(c, own)});
    if (before.type().Int() != 0)
      is_own = c.Op("LogicalAnd", {is_own, c.Op("GreaterEqual", {places, 0})});
    is_own = x.Along(c, is_own, axis);
    inside = inside ? c.Op("LogicalAnd", {inside, is_own}) : is_own;
  }
  if (inside)
    x = x.WithValue(c.Select(inside, x.value(), PaddingConstant(c, x.value())));
  return c.ReturnLifted({x});
}

absl::Status ConvertMirrorPad(Lifting& c) {
  const int repeats_edge = c.Attr<std::string>("mode") == "SYMMETRIC" ? 1 : 0;
  Padded x = c.PaddedInput(0);
  for (int axis = 0; axis < RankOfInput(c, 0); ++axis) {
    if (!HasMargins(c, axis)) continue;
    const auto [before, own, size] = MarginsOf(c, x, axis);
    const Value widest =
        c.Op("Maximum", {before, c.Sub(size, c.Add(own, before))});
    const Value last =
        Column(c, CheckedAll(c, c.Sub(own, 1),
                             c.Op("Less", {widest, c.Add(own, repeats_edge)}),
                             "A margin is wider than what it mirrors."));
    x = x.Rearranged(c.batch(), axis, size, [&](Value j) {
      Value place = c.Sub(j, Column(c, before));
      place = c.Op("Maximum", {place, c.Sub(-repeats_edge, place)});
      return c.Op("Minimum",
                  {place, c.Sub(c.Add(c.Mul(last, 2), repeats_edge), place)});
    });
  }
  return c.ReturnLifted({x});
}

absl::Status ConvertTile(Lifting& c) {
  Padded x = c.PaddedInput(0);
  const std::vector<Value> times = SizesIn(c, 1);
  if (times.size() != c.InputRank(0)) return c.Decline(kRankOfIrregular);
  Operands multiples = {1};
  Padded result = Regular();
  for (int axis = 0; axis < times.size(); ++axis) {
    const Value own = x.Size(c, axis);
    const Value size = c.Mul(own, CheckedSize(c, times[axis]));
    result = result.WithSize(axis, times[axis].type().Int() == 1 ? own : size);
    multiples.emplace_back(x.Varies(axis) ? c.Constant(1)
                                          : Longest(c, times[axis]));
    if (!x.Varies(axis) || times[axis].type().Int() == 1) continue;
    const Value period = Column(c, c.Op("Maximum", {own, 1}));
    x = x.Rearranged(c.batch(), axis, size,
                     [&](Value j) { return c.Op("FloorMod", {j, period}); });
  }
  return c.ReturnLifted(
      {result.WithValue(c.Reuse({x.value(), c.Vector(multiples)}))});
}

}  // namespace

void RegisterPaddedJoining(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  padded.Add("ConcatV2", ConvertConcat);
  converters.AddSource(padded, {"Pad", "PadV2"}, ConvertPad);
  converters.AddSource(padded, {"MirrorPad"}, ConvertMirrorPad);
  converters.AddSource(padded, {"Tile"}, ConvertTile);
}

}  // namespace hoist
