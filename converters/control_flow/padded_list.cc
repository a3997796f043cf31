#include "hoist/converters/control_flow/padded_list.h"

#include <cstdint>
#include <vector>

#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Value CheckedIndices(Lifting& c, const Padded& list, Value indices) {
  const Value within =
      c.Op("Less", {indices, RaiseRank(c, list.lengths(), c.RankOf(indices))});
  return CheckedAll(c, indices, within, "An index is past the end of a list.");
}

}  // namespace

Value ReadItems(Lifting& c, const Padded& list, Value indices) {
  return c.Gather(list.value(), CheckedIndices(c, list, indices), 1, 1);
}

Padded WriteItems(Lifting& c, const Padded& list, Value indices, Value items) {
  const Value row =
      c.BroadcastTo(RaiseRank(c, c.Range(0, c.rows()), c.RankOf(indices)),
                    c.ShapeOf(indices));
  const Value places =
      c.Op("Pack", {row, CheckedIndices(c, list, indices)}, {{"axis", -1}});
  c.RequireRows();
  return list.WithValue(Overwrite(c, list.value(), places, items));
}

Padded Resize(Lifting& c, const Padded& list, Value lengths) {
  const Value cleared =
      list.Filled(c, c.Zeros(std::vector<int64_t>(), list.value().dtype()));
  return {Grow(c, cleared, Longest(c, lengths)), lengths};
}

Padded ExtendTo(Lifting& c, const Padded& list, Value indices) {
  const Value last = c.Op("Max", {indices, c.Range(1, c.RankOf(indices))});
  return Resize(c, list, c.Op("Maximum", {list.lengths(), c.Add(last, 1)}));
}

}  // namespace hoist
