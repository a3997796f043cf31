#include "hoist/converters/padded/runs.h"

#include "hoist/converters/common/rules.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Packed PackRun(Lifting& c, const RunSource& source, Value first, Value count,
               int64_t stride) {
  const Packed run = Packed::OfLengths(c, count);
  const Value positions = run.Count(c, first, stride);
  if (source.is_shared)
    return run.WithValue(c.Squeeze(c.Gather(source.value, positions, 1), {0}));
  const Value places = c.Op("Pack", {run.owners(), positions}, {{"axis", 1}});
  return run.WithValue(c.Op("GatherNd", {source.value, places}));
}

}  // namespace

bool StaysShared(const Lifting& c) {
  return !c.IsBatched(0) && !c.module().costs().CopiesForRows(c.InputType(0));
}

Lifted TakeRun(Lifting& c, const RunSource& source, Value first, Value count,
               int64_t stride) {
  if (count.rank() == 0) count = c.Tile(count);
  if (c.packs() && source.axis == 0)
    return PackRun(c, source, first, count, stride);
  const Padded whole{source.value, count, source.axis};
  const auto position = [&](Value j) {
    return c.Add(c.ExpandDims(first, -1), c.Mul(j, stride));
  };
  if (source.is_shared) {
    const Value items =
        c.Gather(source.value, whole.Positions(c.batch(), count, position),
                 source.axis + 1);
    return whole.WithValue(MoveToFront(c, c.Squeeze(items, {0}), source.axis));
  }
  if (first.type().Int() != 0 || stride != 1)
    return whole.Rearranged(c.batch(), count, position);
  return c.module().costs().CopiesForRows(c.InputType(0)) ? whole
                                                          : whole.Trimmed(c);
}

}  // namespace hoist
