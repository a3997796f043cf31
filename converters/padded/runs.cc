#include "hoist/converters/padded/runs.h"

#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

auto PositionsOf(Builder& b, const Run& run) {
  return [&b, run](Value j) {
    return b.Add(Column(b, run.first), b.Mul(j, run.stride));
  };
}

// What no row's run exceeds. Null if that is too much to copy for each.
Value BoundOf(Lifting& c, const Padded& x, int axis, const Run& run) {
  const Value all = x.Capacity(c, axis);
  if (run.most > 0) return c.Op("Minimum", {all, run.most});
  return c.IsPadded(0) || c.module().costs().CopiesForRows(c.InputType(0))
             ? all
             : Value();
}

// The axes of the runs become one, so that a single gather reads them.
Padded TakeShared(Lifting& c, const Padded& x,
                  const std::vector<AxisRun>& runs) {
  const int first = runs.front().axis;
  const int count = static_cast<int>(runs.size());
  if (runs.back().axis != first + count - 1)
    c.Fail(absl::UnimplementedError(
        "it slices a large shared tensor along axes that are not neighbours"));
  Value positions;
  for (int i = 0; i < count; ++i) {
    const auto& [axis, run] = runs[i];
    const Value own =
        x.Positions(c.batch(), axis, run.count, PositionsOf(c, run),
                    BoundOf(c, x, axis, run));
    positions = i == 0 ? own
                       : c.Add(c.Mul(Column(c, positions), x.Capacity(c, axis)),
                               RaiseRank(c, own, c.Constant(i + 2)));
  }
  const Value whole = x.value();
  const Value table = c.Reshape(
      whole, c.Vector({c.DimsOf(whole, 0, first + 1),
                       c.Product(c.DimsOf(whole, first + 1, first + count + 1)),
                       c.DimsOf(whole, first + count + 1)}));
  Padded taken(MoveToFront(
      c, c.Squeeze(c.Gather(table, positions, first + 1), {0}), first));
  for (const auto& [axis, run] : runs) taken = taken.WithSize(axis, run.count);
  return taken;
}

}  // namespace

bool StaysShared(const Lifting& c) {
  return !c.IsBatched(0) && !c.module().costs().CopiesForRows(c.InputType(0));
}

Padded TakeRuns(Lifting& c, const RunSource& source,
                const std::vector<AxisRun>& runs) {
  if (source.is_shared) return TakeShared(c, source.tensor, runs);
  // A padded input has no more capacity than it needs, or than is cheap.
  const bool trims =
      !c.IsPadded(0) && !c.module().costs().CopiesForRows(c.InputType(0));
  Padded x = source.tensor;
  for (const auto& [axis, run] : runs) {
    if (run.first.type().Int() != 0 || run.stride != 1) {
      x = x.Rearranged(c.batch(), axis, run.count, PositionsOf(c, run),
                       BoundOf(c, x, axis, run));
    } else if (trims || run.count.rank() == 0) {
      x = x.CutTo(c, axis, RoomFor(c, run.count, x.Capacity(c, axis)));
    }
    x = x.WithSize(axis, run.count);
  }
  return x;
}

Packed PackRun(Lifting& c, const RunSource& source, const Run& run) {
  const Packed items = Packed::OfLengths(c, c.batch().ForEachRow(run.count));
  const Value whole = source.tensor.value();
  if (source.is_shared && IsRowOfRagged(c.node()) && run.first.rank() == 1)
    return items.WithValue(
        ItemsOfRagged(c, c.Squeeze(whole, {0}), run.first, items.lengths()));
  const Value positions = items.Count(c, run.first, run.stride);
  if (source.is_shared)
    return items.WithValue(GatherDensely(c, c.Squeeze(whole, {0}), positions));
  if (!SuitsGatherNd(whole)) {
    const Value starts = c.Mul(items.owners(), c.DimOf(whole, 1));
    return items.WithValue(
        GatherDensely(c, FoldRows(c, whole), c.Add(starts, positions)));
  }
  const Value places = c.Op("Pack", {items.owners(), positions}, {{"axis", 1}});
  return items.WithValue(c.Op("GatherNd", {whole, places}));
}

}  // namespace hoist
