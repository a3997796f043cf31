// Ops that read or write at indices, of which each row has its own number.

#include <cstdint>
#include <limits>
#include <optional>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Padding reads position 0. That exists if any row has an index, and otherwise
// there is no padding left.
Padded SetIndices(Lifting& c, int input) {
  const Padded indices = c.PaddedInput(input).Trimmed(c);
  SetDense(c, input, indices.Filled(c, 0));
  return indices;
}

absl::Status ConvertGather(Lifting& c) {
  const std::optional<int64_t> given =
      c.num_inputs() > 2 ? c.InputType(2).Int() : 0;
  const std::optional<int> axis =
      given ? c.InputType(0).shape.Axis(*given) : std::nullopt;
  if (!axis || c.InputRank(1) < 0 || c.Attr<int64_t>("batch_dims") != 0)
    return c.Decline("its axes are not known, or it has `batch_dims`");
  // It has lengths only if it is padded.
  const Padded params = c.PaddedInput(0);
  if (c.IsPadded(0)) SetDense(c, 0, params.value());
  if (params.lengths() && params.axis() != *axis)
    return ConvertDense(
        c, params.lengths(),
        params.axis() + (params.axis() > *axis ? c.InputRank(1) - 1 : 0));

  const Padded indices = c.IsPadded(1) ? SetIndices(c, 1) : Padded();
  if (params.lengths()) {
    const Value read = indices.value() ? indices.Filled(c, -1) : c.Batched(1);
    const Value limit =
        RaiseRank(c, c.Cast(params.lengths(), read.dtype()), c.RankOf(read));
    SetDense(c, 1,
             CheckedAll(c, c.Batched(1), c.Op("Less", {read, limit}),
                        "An index is out of range."));
  }
  return ConvertDense(c, indices.lengths(), *axis + indices.axis());
}

absl::Status ConvertGatherNd(Lifting& c) {
  if (c.IsPadded(0) || c.PaddedInput(1).axis() + 1 >= c.InputRank(1))
    return c.Decline("what it indexes differs in size between rows");
  const Padded indices = SetIndices(c, 1);
  return ConvertDense(c, indices.lengths(), indices.axis());
}

// Only the updates that exist are handed to the op, each with its row.
absl::Status ConvertScatter(Lifting& c) {
  const bool makes_target = c.op() == "ScatterNd";
  const int first = makes_target ? 0 : 1;
  if (c.IsPadded(makes_target ? 2 : 0) || c.InputRank(first) != 2)
    return c.Decline(
        "its target differs in size between rows, or its indices are not a "
        "matrix");
  Padded indices = PaddedAlong(c, first, 0);
  Padded updates = PaddedAlong(c, first + 1, 0);
  Padded::Agree(c, {&indices, &updates});
  const Value places = c.Op("Where", {c.Squeeze(indices.Occupied(c), {2})});
  const Value row =
      c.Cast(c.Op("Slice", {places, {0, 0}, {-1, 1}}), indices.value().dtype());
  const Value targets =
      c.Op("ConcatV2", {row, c.Op("GatherNd", {indices.value(), places}), 1});
  const Value items = c.Op("GatherNd", {updates.value(), places});
  return makes_target
             ? c.ReuseOp({targets, items, c.Vector({c.rows(), c.Uniform(2)})})
             : c.ReuseOp({c.Batched(0), targets, items});
}

// These ops drop what has a negative id.
absl::Status ConvertUnsortedSegments(Lifting& c) {
  if (c.InputRank(1) < 1) return c.Decline("its ids may be a scalar");
  Padded data = PaddedAlong(c, 0, 0);
  Padded ids = PaddedAlong(c, 1, 0);
  Padded::Agree(c, {&data, &ids});
  SetDense(c, 0, data.Filled(c, 1));
  SetDense(c, 1, ids.Filled(c, -1));
  return ConvertDense(c);
}

// These drop what is too high.
absl::Status ConvertBincount(Lifting& c) {
  if (c.InputRank(0) != 1 || c.InputType(2).shape.NumElements() != 0)
    return c.Decline("it has weights, or its input is not a vector");
  FillInput(c, 0, std::numeric_limits<int32_t>::max());
  return ConvertDense(c);
}

}  // namespace

void RegisterPaddedGathering(LiftingRegistry& padded) {
  padded.Add({"Gather", "GatherV2"}, ConvertGather);
  padded.Add("GatherNd", ConvertGatherNd);
  padded.Add({"ScatterNd", "TensorScatterAdd", "TensorScatterMax",
              "TensorScatterMin", "TensorScatterSub", "TensorScatterUpdate"},
             ConvertScatter);
  padded.Add({"UnsortedSegmentMax", "UnsortedSegmentMin", "UnsortedSegmentProd",
              "UnsortedSegmentSum"},
             ConvertUnsortedSegments);
  padded.Add({"Bincount", "DenseBincount"}, ConvertBincount);
}

}  // namespace hoist
