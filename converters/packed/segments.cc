// Segments and bins, of which each row may have its own number.

#include <cstdint>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"

namespace hoist {
namespace {

// What the node gives as that input, unless inference knows better.
Slots SlotsOfResult(Lifting& c, int input) {
  const Dim known = c.OutputType(0).shape.dim(0);
  return {c, c.sizes().Has(known) ? c.sizes().Size(c, known)
                                  : CheckedSize(c, SizeIn(c, input))};
}

Slots SlotsUpToLast(Lifting& c, const Packed& ids) {
  return {c, c.Add(Largest(c, ids, c.Cast(ids.value(), DType::kInt32), -1), 1)};
}

// The gradient of a product for a dropped item is zero times the first segment.
// That one is left empty, or else a NaN in the first row would reach the
// others.
absl::Status ConvertUnsortedSegments(Lifting& c) {
  const Packed ids = c.PackedInput(1);
  const Value data = ItemsLike(c, 0, 1, ids);
  const Slots slots = SlotsOfResult(c, 2);
  const Value places = slots.Place(ids, ids.value());
  if (c.op() != "UnsortedSegmentProd")
    return c.ReturnLifted(
        {slots.Unfold(c.Reuse({data, places, slots.total()}))});
  const Value shifted =
      c.Select(c.Op("Less", {places, 0}), places, c.Add(places, 1));
  return c.ReturnLifted({slots.Unfold(
      c.Subvector(c.Reuse({data, shifted, c.Add(slots.total(), 1)}), 1))});
}

// Each row's segments follow those of the row before, so the ids stay sorted.
absl::Status ConvertSortedSegments(Lifting& c) {
  const Packed ids = c.PackedInput(1);
  const Slots slots = SlotsUpToLast(c, ids);
  return c.ReturnLifted({slots.Unfold(
      c.Reuse({ItemsLike(c, 0, 1, ids), slots.Place(ids, ids.value())}))});
}

absl::Status ConvertSparseSegments(Lifting& c) {
  const Packed ids = c.PackedInput(2);
  const auto [table, indices] = LookUpIn(c, 0, ids, ItemsLike(c, 1, 2, ids));
  const bool has_count = c.num_inputs() > 3;
  const Slots slots = has_count ? SlotsOfResult(c, 3) : SlotsUpToLast(c, ids);
  Operands inputs = {table, indices, slots.Place(ids, ids.value())};
  if (has_count) inputs.emplace_back(slots.total());
  return c.ReturnLifted({slots.Unfold(c.Reuse(inputs))});
}

// These drop what is too high. Weights are empty, or there is one for each
// item.
absl::Status ConvertPackedBincount(Lifting& c) {
  if (c.InputRank(0) != 1) return c.Decline("its input is not a vector");
  const Packed ids = c.PackedInput(0);
  const Dim weights = c.InputType(2).shape.NumElements();
  if (weights != 0 && !weights.SameAs(c.InputType(0).shape.dim(0)) &&
      !c.PackedInput(2).HasLengthsOf(ids))
    return c.Decline("it is not known whether it has weights");
  const Slots slots = SlotsOfResult(c, 1);
  const Value places = slots.Place(ids, ids.value());
  return c.ReturnLifted(
      {slots.Unfold(c.Reuse({places, c.Cast(slots.total(), places.dtype()),
                             weights == 0 ? c.Zeros({0}, c.InputType(2).dtype)
                                          : ItemsLike(c, 2, 0, ids)}))});
}

}  // namespace

void RegisterPackedSegments(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  converters.AddSource(
      packed,
      {"UnsortedSegmentJoin", "UnsortedSegmentMax", "UnsortedSegmentMin",
       "UnsortedSegmentProd", "UnsortedSegmentSum"},
      ConvertUnsortedSegments);
  converters.AddSource(
      packed,
      {"SegmentMax", "SegmentMean", "SegmentMin", "SegmentProd", "SegmentSum"},
      ConvertSortedSegments);
  converters.AddSource(
      packed,
      {"SparseSegmentMean", "SparseSegmentMeanWithNumSegments",
       "SparseSegmentSqrtN", "SparseSegmentSqrtNWithNumSegments",
       "SparseSegmentSum", "SparseSegmentSumWithNumSegments"},
      ConvertSparseSegments);
  converters.AddSource(packed, {"Bincount", "DenseBincount"},
                       ConvertPackedBincount);
}

}  // namespace hoist
