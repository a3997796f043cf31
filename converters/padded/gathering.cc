// Ops that read at indices, where their number or range differs by row.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"

namespace hoist {
namespace {

// Padding reads position 0 of the first `axes` axes from `first` on. That
// exists if any row has an index, and along one axis there is otherwise no
// padding left. Each index must be below its `limits`, unless that is null.
void SetIndices(Lifting& c, const Padded& indices, Value limits, int first,
                int axes) {
  for (int axis = first; axis < first + axes; ++axis) {
    if (indices.varying_axes().size() < 2 ||
        c.InputType(0).shape.dim(axis).value() > 0)
      continue;
    const Value grown =
        Grow(c, c.Input(0), c.Constant(1), axis + (c.IsBatched(0) ? 1 : 0));
    c.SetInput(0, c.input(0).WithValue(grown));
  }
  if (!indices.value()) return;
  Value filled = indices.Filled(c, 0);
  if (limits) {
    const Value read = indices.Filled(c, -1);
    limits = RaiseRank(c, c.Cast(limits, read.dtype()), c.RankOf(read));
    const Value fits = c.Op("LogicalAnd", {c.Op("Less", {read, limits}),
                                           c.Op("GreaterEqual", {filled, 0})});
    filled = CheckedAll(c, filled, fits, "An index is out of range.");
  }
  SetDense(c, 1, filled);
}

absl::Status ConvertGather(Lifting& c) {
  const int along = KnownAxis(c, c.InputType(0).shape,
                              c.num_inputs() > 2 ? c.InputType(2).Int() : 0);
  const int rank = RankOfInput(c, 1);
  const auto shared = static_cast<int>(c.Attr<int64_t>("batch_dims"));
  if (shared < 0 || shared > std::min(along, rank))
    return c.Decline("its `batch_dims` counts from the end");
  Padded params = c.IsPadded(0) || shared > 0 ? c.PaddedInput(0) : Regular();
  Padded indices = c.IsPadded(1) || shared > 0 || params.Varies(along)
                       ? c.PaddedInput(1).Trimmed(c)
                       : Regular();
  for (int axis = 0; axis < shared; ++axis)
    Padded::Agree(c, {SideOf(c, 0, params, axis), SideOf(c, 1, indices, axis)});
  if (params.value()) SetDense(c, 0, params.value());
  // A row's own items are read as those of one table, which checks less.
  const bool reads_own = c.IsBatched(0) && indices.value() && shared == 0;
  SetIndices(c, indices,
             reads_own
                 ? c.batch().ForEachRow(params.value() ? params.Size(c, along)
                                                       : SizeAlong(c, 0, along))
                 : params.lengths(along),
             along, 1);
  const Padded result = Moved(params, [&](int axis) {
                          return axis < along    ? axis
                                 : axis == along ? -1
                                                 : axis + rank - shared - 1;
                        }).WithLengthsOf(indices, [&](int axis) {
    return axis < shared ? -1 : along + axis - shared;
  });
  if (!reads_own) return ConvertDense(c, result);
  const Value positions =
      RaiseRank(c, c.Batched(1), c.Constant(along + rank + 1));
  return c.ReturnLifted({result.WithValue(
      GatherAlongRows(c, c.Batched(0), positions, along + 1))});
}

absl::Status ConvertGatherNd(Lifting& c) {
  const int rank = RankOfInput(c, 1);
  const auto depth = static_cast<int>(c.InputType(1).shape.dim(-1).value());
  if (depth < 0 || depth > RankOfInput(c, 0))
    return c.Decline("it is not known along how many axes it indexes");
  const Padded params = KeepPadding(c, 0);
  const Padded indices = c.PaddedInput(1).Trimmed(c);
  SetIndices(c, indices,
             params.value()
                 ? c.Op("Slice", {params.Shapes(c), {0, 0}, {-1, depth}})
                 : Value(),
             0, depth);
  return ConvertDense(c, indices.WithLengthsOf(params, [&](int axis) {
    return axis < depth ? -1 : axis - depth + rank - 1;
  }));
}

absl::Status ConvertPaddedResourceGather(Lifting& c) {
  const Padded indices = c.PaddedInput(1).Trimmed(c);
  SetDense(c, 1, indices.Filled(c, 0));
  return ConvertDense(c, indices);
}

absl::Status ConvertWhere(Lifting& c) {
  if (c.InputRank(0) < 0 || c.InputRank(0) > 4)
    return c.Decline("its input may have more than four axes");
  FillInput(c, 0, 0);
  const Value x = c.Batched(0);
  const Value mask = x.dtype() == DType::kBool ? x : c.Op("NotEqual", {x, 0});
  const Value places = c.Op("Where", {mask});
  const Value coordinates = ColumnsFrom(c, places, 1);
  if (c.packs()) {
    return c.ReturnLifted({Packed::OfOwners(c, c.rows(), c.Gather(places, 0, 1))
                               .WithValue(coordinates)});
  }
  const Value lengths =
      c.Op("Sum", {c.Cast(mask, DType::kInt32), c.Range(1, c.RankOf(mask))});
  return c.ReturnLifted({Padded::FromItems(c, coordinates, lengths)});
}

}  // namespace

void RegisterPaddedGathering(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  padded.Add({"Gather", "GatherV2"}, ConvertGather);
  padded.Add("GatherNd", ConvertGatherNd);
  padded.Add("ResourceGather", ConvertPaddedResourceGather);
  converters.AddSource(padded, {"Where"}, ConvertWhere,
                       "the rank is known, and at most 4");
}

}  // namespace hoist
