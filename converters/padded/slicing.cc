// Ops that cut along axes whose sizes differ by row, before or afterwards.

#include "hoist/converters/array/slicing.h"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/converters/padded/runs.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/reductions.h"

namespace hoist {
namespace {

using Kind = SliceStep::Kind;

bool CanPack(const RunSource& source, const std::vector<AxisRun>& runs) {
  return runs.size() == 1 && runs[0].axis == 0 &&
         source.tensor.varying_axes().empty();
}

bool HasOwnBounds(Lifting& c, const SliceStep& step) {
  return step.kind == Kind::kRange &&
         ((step.has_begin && ElementOf(c, 1, step.entry).batched) ||
          (step.has_end && ElementOf(c, 2, step.entry).batched));
}

// The other axes are sliced first, with those that differ taken whole.
absl::Status ConvertStridedSlice(Lifting& c) {
  const std::vector<SliceStep> steps = StepsOf(c);
  HOIST_RETURN_IF_ERROR(c.status());
  SliceMasks masks = SliceMasks::FromAttrs(c.attrs());
  std::vector<int64_t> strides =
      c.InputType(3).Ints().value_or(std::vector<int64_t>());
  const Padded input = c.IsPadded(0) ? c.PaddedInput(0) : Regular();
  Padded lengths = Regular();
  std::vector<AxisRun> runs;
  std::vector<int64_t> indexed;
  int axis = 0;
  for (const SliceStep& step : steps) {
    const bool varies = step.kind != Kind::kNewAxis && input.Varies(step.axis);
    if (varies) lengths = lengths.WithSize(axis, input.lengths(step.axis));
    if ((varies || HasOwnBounds(c, step)) && !TakesAll(c, step)) {
      runs.push_back({axis, RunOf(c, step, SizeAlong(c, 0, step.axis))});
      TakeWhole(step, masks, strides);
      if (step.kind == Kind::kIndex) indexed.push_back(axis + 1);
    } else if (step.kind == Kind::kIndex) {
      continue;
    }
    ++axis;
  }
  if (runs.empty() && !c.IsPadded(0))
    return c.Decline("the size of its slice may differ between rows");
  const bool may_share = StaysShared(c);
  if (c.IsPadded(0)) SetDense(c, 0, input.value());
  const auto [sliced, is_batched] =
      SliceRows(c, masks, c.Constant(strides, c.InputType(3).dtype), may_share);
  const RunSource source{lengths.WithValue(sliced), !is_batched};
  if (c.packs() && CanPack(source, runs))
    return c.ReturnLifted({PackRun(c, source, runs[0].run)});
  const Padded taken = TakeRuns(c, source, runs);
  const Padded result = Moved(taken, [&](int kept) {
    return kept - static_cast<int>(std::ranges::upper_bound(indexed, kept) -
                                   indexed.begin());
  });
  return c.ReturnLifted({result.WithValue(c.Squeeze(taken.value(), indexed))});
}

absl::Status ConvertSlice(Lifting& c) {
  const int rank = RankOfInput(c, 0);
  RunSource source{.is_shared = !c.IsBatched(0)};
  source.tensor = source.is_shared ? Padded(c.ExpandDims(c.Uniform(0), 0))
                                   : c.PaddedInput(0);
  Operands begin = {0};
  Operands size = {-1};
  std::vector<AxisRun> runs;
  for (int axis = 0; axis < rank; ++axis) {
    const Value first = SizeIn(c, 1, axis);
    const Value wanted = SizeIn(c, 2, axis);
    const bool is_shared =
        !source.tensor.Varies(axis) && first.rank() == 0 && wanted.rank() == 0;
    begin.emplace_back(is_shared ? first : c.Constant(0));
    size.emplace_back(is_shared ? wanted : c.Constant(-1));
    if (!is_shared)
      runs.push_back({axis, RunOf(c, axis, SizeAlong(c, 0, axis))});
  }
  if (runs.empty())
    return c.Decline("it is not known which of its sizes differ between rows");
  source.tensor = source.tensor.WithValue(
      c.Op("Slice", {source.tensor.value(), c.Vector(begin), c.Vector(size)}));
  // The runs of one table, as the rows of a ragged tensor are, have no bound.
  if ((c.packs() || source.is_shared) && CanPack(source, runs))
    return c.ReturnLifted({PackRun(c, source, runs[0].run)});
  return c.ReturnLifted({TakeRuns(c, source, runs)});
}

// The size of each part that Split or SplitV makes of `length`.
std::vector<Value> SizesOfParts(Lifting& c, Value length) {
  const int count = c.num_outputs();
  std::vector<Value> sizes =
      c.op() == "Split" ? std::vector(count, c.Op("FloorDiv", {length, count}))
                        : SizesIn(c, 1);
  sizes.resize(count);
  Value rest = length;
  for (const Value size : sizes) rest = c.Sub(rest, c.Op("Maximum", {size, 0}));
  Value total = c.Constant(0);
  for (Value& size : sizes) {
    size = CheckedSize(c, c.Select(c.Op("Equal", {size, -1}), rest, size));
    total = c.Add(total, size);
  }
  sizes[0] = CheckedAll(c, sizes[0], c.Op("Equal", {total, length}),
                        "The parts of a split do not add up.");
  return sizes;
}

absl::Status ConvertSplit(Lifting& c) {
  const int input = c.op() == "Split" ? 1 : 0;
  const int axis = KnownAxis(c, c.InputType(input).shape,
                             c.InputType(input == 1 ? 0 : 2).Int());
  const Padded x = c.PaddedInput(input);
  if (!x.Varies(axis) && (input == 1 || !c.IsBatched(1)))
    return ConvertDense(c, KeepPadding(c, input));
  std::vector<Lifted> parts;
  Value first = c.Constant(0);
  for (const Value size : SizesOfParts(c, x.Size(c, axis))) {
    parts.emplace_back(TakeRuns(c, {x}, {{axis, {first, size}}}));
    first = c.Add(first, size);
  }
  return c.ReturnLifted(std::move(parts));
}

absl::Status ConvertReverse(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  if (!axes) return c.Decline("its axes are not known");
  const Padded x = c.PaddedInput(0);
  std::vector<int64_t> regular;
  std::vector<AxisRun> runs;
  for (const int64_t given : *axes) {
    const int axis = static_cast<int>(given);
    if (x.Varies(axis)) {
      runs.push_back({axis, {c.Sub(x.lengths(axis), 1), x.lengths(axis), -1}});
    } else {
      regular.push_back(axis + 1);
    }
  }
  return c.ReturnLifted({TakeRuns(
      c, {regular.empty() ? x : x.WithValue(c.Reuse({x.value(), regular}))},
      runs)});
}

}  // namespace

void RegisterPaddedSlicing(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  converters.AddSource(padded, {"StridedSlice"}, ConvertStridedSlice);
  converters.AddSource(padded, {"Slice"}, ConvertSlice);
  converters.AddSource(padded, {"SplitV"}, ConvertSplit);
  padded.Add("Split", ConvertSplit);
  padded.Add("ReverseV2", ConvertReverse);
}

}  // namespace hoist
