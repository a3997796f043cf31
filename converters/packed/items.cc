// Ops that work on each item by itself, or look something up for each.

#include <algorithm>
#include <cstdint>
#include <string>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Inference tells whether the items stay along axis 0.
bool KeepsItemsInFront(const Lifting& c) {
  const Dim items = c.InputType(0).shape.dim(0);
  const Shape& result = c.OutputType(0).shape;
  return items.is_symbol() && result.dim(0) == items &&
         std::ranges::count(result.dims(), items) == 1;
}

absl::Status ConvertInFront(Lifting& c) {
  const bool squeezes_all =
      c.op() == "Squeeze" &&
      c.Attr<std::vector<int64_t>>("squeeze_dims").empty();
  return KeepsItemsInFront(c) && !squeezes_all ? ConvertItemwise(c)
                                               : c.Decline(kMixesItems);
}

absl::Status ConvertPackedBiasAdd(Lifting& c) {
  return c.InputRank(0) >= 2 ? ConvertItemwise(c) : c.Decline(kMixesItems);
}

absl::Status ConvertPackedMatMul(Lifting& c) {
  return c.Attr<bool>("transpose_a") ? c.Decline(kMixesItems)
                                     : ConvertItemwise(c);
}

absl::Status ConvertPackedReshape(Lifting& c) {
  const Packed x = PackedInput(c, 0);
  if (!KeepsItemsInFront(c)) return c.Decline(kMixesItems);
  const Value item = c.sizes().ShapeVector(c, c.OutputType(0).shape.Row());
  return c.ReturnLifted({x.WithValue(
      c.Reshape(x.value(), c.Vector({c.DimOf(x.value(), 0), item})))});
}

absl::Status ConvertPackedStridedSlice(Lifting& c) {
  const auto strides = c.InputType(3).Ints();
  const auto steps =
      DecodeSlice(SliceMasks::FromAttrs(c.attrs()),
                  strides ? std::ssize(*strides) : -1, c.InputRank(0));
  if (!steps || steps->empty()) return c.Decline(kMixesItems);
  const SliceStep& first = steps->front();
  const bool takes_all =
      first.kind == SliceStep::Kind::kWhole ||
      (first.kind == SliceStep::Kind::kRange && !first.has_begin &&
       !first.has_end && (*strides)[first.entry] == 1);
  return takes_all ? ConvertItemwise(c) : c.Decline(kMixesItems);
}

// `places` has an index vector for each item, into its own row of input 0.
absl::Status LookUp(Lifting& c, const Packed& indices, Value places) {
  if (c.input(0).varying_axis()) return c.Decline(kMixesItems);
  const Value row = c.ExpandDims(c.Cast(indices.owners(), places.dtype()), 1);
  return ReturnLike(
      c, indices,
      c.Op("GatherNd", {c.Batched(0), c.Op("ConcatV2", {row, places, 1})}));
}

absl::Status ConvertPackedGather(Lifting& c) {
  const std::optional<int64_t> given = c.InputType(2).Int();
  const std::optional<int> axis =
      given ? c.InputType(0).shape.Axis(*given) : std::nullopt;
  if (!axis || c.Attr<int64_t>("batch_dims") != 0)
    return c.Decline(kMixesItems);
  if (*axis > 0) return ConvertItemwise(c);
  const Packed indices = PackedInput(c, 1);
  if (!c.IsBatched(0))
    return ReturnLike(c, indices, c.Gather(c.Uniform(0), indices.value()));
  if (c.InputRank(1) != 1) return c.Decline(kMixesItems);
  return LookUp(c, indices, c.ExpandDims(indices.value(), 1));
}

absl::Status ConvertPackedGatherNd(Lifting& c) {
  const Packed indices = PackedInput(c, 1);
  if (c.InputRank(1) != 2) return c.Decline(kMixesItems);
  return c.IsBatched(0)
             ? LookUp(c, indices, indices.value())
             : ReturnLike(c, indices, c.Reuse({c.Uniform(0), indices.value()}));
}

}  // namespace

void RegisterPackedItems(LiftingRegistry& packed) {
  packed.Add({"ExpandDims", "OneHot", "Squeeze", "Transpose", "Unpack"},
             ConvertInFront);
  packed.Add("BiasAdd", ConvertPackedBiasAdd);
  packed.Add("GatherNd", ConvertPackedGatherNd);
  packed.Add("GatherV2", ConvertPackedGather);
  packed.Add("MatMul", ConvertPackedMatMul);
  packed.Add("Reshape", ConvertPackedReshape);
  packed.Add("StridedSlice", ConvertPackedStridedSlice);
}

}  // namespace hoist
