// Ops that read or write at indices, of which each row has its own number.

#include <cstdint>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"
#include "hoist/graph/rewrite/gathers.h"

namespace hoist {
namespace {

// Puts each item's row in front of its index vector.
Value WithRows(Builder& b, const Packed& indices, Value places) {
  return b.Op("ConcatV2",
              {Column(b, b.Cast(indices.owners(), places.dtype())), places, 1});
}

// Regular indices into the items of input 0, as indices into those of all rows.
Value IntoItems(Lifting& c, const Packed& x, Value indices) {
  const auto like_indices = [&](Value by_row) {
    return RaiseRank(c, c.Cast(by_row, indices.dtype()), c.RankOf(indices));
  };
  const Value fits =
      c.Op("LogicalAnd", {c.Op("GreaterEqual", {indices, 0}),
                          c.Op("Less", {indices, like_indices(x.lengths())})});
  return c.Select(fits, c.Add(indices, like_indices(x.Starts(c))), -1);
}

absl::Status ConvertPackedGather(Lifting& c) {
  const int axis = KnownAxis(c, c.InputType(0).shape,
                             c.num_inputs() > 2 ? c.InputType(2).Int() : 0);
  if (c.Attr<int64_t>("batch_dims") != 0)
    return axis > 0 ? ConvertItemwise(c, 0, 2) : c.Decline(kMixesItems);
  if (axis > 0)
    return c.input(0).is_irregular() ? ConvertItemwise(c)
                                     : c.Decline(kMixesItems);
  if (!c.input(1).is_irregular()) {
    const Packed x = c.PackedInput(0);
    return c.Return(GatherDensely(c, x.value(), IntoItems(c, x, c.Batched(1))));
  }
  const Packed indices = c.PackedInput(1);
  if (c.input(0).Is<Batched>() && c.InputRank(1) == 1 &&
      SuitsGatherNd(c.Batched(0))) {
    const Value places = WithRows(c, indices, Column(c, indices.value()));
    return ReturnLike(c, indices, c.Op("GatherNd", {c.Batched(0), places}));
  }
  const auto [table, ids] = LookUpIn(c, 0, indices, indices.value());
  return ReturnLike(
      c, indices,
      c.IsBatched(0) ? GatherDensely(c, table, ids) : c.Gather(table, ids));
}

absl::Status ConvertPackedGatherNd(Lifting& c) {
  if (c.InputRank(1) != 2 || !c.input(1).is_irregular())
    return c.Decline(kMixesItems);
  const Packed indices = c.PackedInput(1);
  if (!c.IsBatched(0)) return ConvertItemwise(c, 1);
  if (!c.input(0).is_irregular())
    return ReturnLike(
        c, indices,
        c.Reuse({c.Batched(0), WithRows(c, indices, indices.value())}));
  if (c.InputType(1).shape.dim(1).value() < 1) return c.Decline(kMixesItems);
  const auto [table, first] = LookUpIn(
      c, 0, indices, c.Op("Slice", {indices.value(), {0, 0}, {-1, 1}}));
  const Value others = ColumnsFrom(c, indices.value(), 1);
  return ReturnLike(c, indices,
                    c.Reuse({table, c.Op("ConcatV2", {first, others, 1})}));
}

// Only the updates that exist are handed to the op, each with its row.
absl::Status ConvertScatter(Lifting& c) {
  const bool makes_target = c.op() == "ScatterNd";
  const int first = makes_target ? 0 : 1;
  const auto depth = static_cast<int>(c.InputType(first).shape.dim(1).value());
  if (c.InputRank(first) != 2 || depth < 0)
    return c.Decline("its indices are not a matrix");
  const Packed indices = c.PackedInput(first);
  const Value updates = ItemsLike(c, first + 1, first, indices);
  Padded target = makes_target ? Padded(Value()) : c.PaddedInput(0);
  Operands shape = {c.rows()};
  if (makes_target) {
    for (const Value size : SizesIn(c, 2)) {
      target = target.WithSize(static_cast<int>(shape.size()) - 1,
                               CheckedSize(c, size));
      shape.emplace_back(Longest(c, size));
    }
  }
  Value places = indices.value();
  for (const int axis : target.varying_axes()) {
    if (axis >= depth)
      return c.Decline("its updates differ in size between rows");
    const Value limit =
        c.Cast(indices.Spread(c, target.lengths(axis)), places.dtype());
    places =
        CheckedAll(c, places, c.Op("Less", {c.Gather(places, axis, 1), limit}),
                   "An index is out of range.");
  }
  places = WithRows(c, indices, places);
  return c.ReturnLifted({target.WithValue(
      makes_target
          ? c.Reuse({places, updates, c.Cast(c.Vector(shape), places.dtype())})
          : c.Reuse({target.value(), places, updates}))});
}

}  // namespace

void RegisterPackedIndexing(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  packed.Add({"Gather", "GatherV2"}, ConvertPackedGather);
  packed.Add("GatherNd", ConvertPackedGatherNd);
  packed.Add({"TensorScatterAdd", "TensorScatterMax", "TensorScatterMin",
              "TensorScatterSub", "TensorScatterUpdate"},
             ConvertScatter);
  converters.AddSource(packed, {"ScatterNd"}, ConvertScatter);
}

}  // namespace hoist
