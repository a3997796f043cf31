// Ops whose result has as many items as their data decides.

#include <cstdint>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/common/ids.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/target/target.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Value CountByRow(Lifting& c, Value mask) {
  return c.Op("Sum", {c.Cast(mask, DType::kInt32), c.Range(1, c.RankOf(mask))});
}

absl::Status ConvertWhere(Lifting& c) {
  if (c.InputRank(0) < 0 || c.InputRank(0) > 4)
    return c.Decline("its input may have more than four axes");
  if (c.IsPadded(0)) FillInput(c, 0, 0);
  const Value x = c.Batched(0);
  const Value mask = x.dtype() == DType::kBool ? x : c.Op("NotEqual", {x, 0});
  const Value places = c.Op("Where", {mask});
  const Value coordinates = c.Op("Slice", {places, {0, 1}, {-1, -1}});
  if (!c.packs())
    return c.ReturnLifted(
        {Padded::FromItems(c, coordinates, CountByRow(c, mask))});
  const Value owners = c.Cast(
      c.Squeeze(c.Op("Slice", {places, {0, 0}, {-1, 1}}), {1}), DType::kInt32);
  const Value lengths = c.Op("UnsortedSegmentSum",
                             {c.Op("OnesLike", {owners}), owners, c.rows()});
  return c.ReturnLifted({Packed{coordinates, lengths, owners}});
}

absl::Status ConvertDynamicPartition(Lifting& c) {
  const Value partitions = c.Batched(1);
  const Value parts = c.Reuse({c.Batched(0), partitions});
  std::vector<Lifted> outputs(c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i)
    outputs[i] = Padded::FromItems(
        c, parts.output(i), CountByRow(c, c.Op("Equal", {partitions, i})));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertUnique(Lifting& c) {
  const int64_t limit = c.module().costs().longest_unique();
  const int64_t length = c.InputType(0).shape.dim(0).value();
  if (length < 1 || length > limit)
    return c.Decline(absl::StrCat("its input may be longer than ", limit,
                                  ", which is faster there"));
  const Value x = c.Batched(0);
  const Value places = c.Range(0, length);
  // A NaN is a value of its own.
  const Value same = c.Op(
      "LogicalOr", {c.Op("Equal", {c.ExpandDims(x, 2), c.ExpandDims(x, 1)}),
                    c.Op("Equal", {c.ExpandDims(places, 1), places})});
  const Value first = c.Op("Min", {c.Select(same, places, length), 2});
  const Value is_first = c.Op("Equal", {first, places});
  const Value rank = c.Op("Cumsum", {c.Cast(is_first, DType::kInt32), 1},
                          {{"exclusive", true}});
  const Value firsts = c.Op("Where", {is_first});
  const Value lengths = CountByRow(c, is_first);
  const auto at_firsts = [&](Value values) {
    return Padded::FromItems(c, c.Op("GatherNd", {values, firsts}), lengths);
  };
  const DType index_type = c.OutputType(1).dtype;
  std::vector<Lifted> outputs = {
      at_firsts(x), Batched{c.Cast(c.Gather(rank, first, 1, 1), index_type)}};
  if (c.num_outputs() > 2)
    outputs.push_back(at_firsts(c.Op("Sum", {c.Cast(same, index_type), 2})));
  return c.ReturnLifted(std::move(outputs));
}

// One more than each row's highest id. Padding must be negative.
Value CountIds(Lifting& c, Value ids) {
  const Value highest =
      c.Op("Max", {c.Cast(ids, DType::kInt32), c.Range(1, c.RankOf(ids))});
  return c.Add(c.Op("Maximum", {highest, -1}), 1);
}

// Each row's segments follow those of the row before, so the ids stay sorted.
absl::Status ConvertSortedSegments(Lifting& c) {
  const Value ids = c.Batched(1);
  const Value lengths = CountIds(c, ids);
  const Value starts = c.Op("Cumsum", {lengths, 0}, {{"exclusive", true}});
  const Value shifted =
      c.Add(ids, c.ExpandDims(c.Cast(starts, ids.dtype()), 1));
  // A negative id must be rejected, and not land in the row before.
  const Value kept = c.Select(c.Op("Less", {ids, 0}), ids, shifted);
  const Value segments =
      c.Reuse({FoldRows(c, c.Batched(0)), FoldRows(c, kept)});
  return c.ReturnLifted({Padded::FromItems(c, segments, lengths)});
}

// All padding goes to one more place, in front of those of the rows.
absl::Status ConvertDynamicStitch(Lifting& c) {
  const int count = c.num_inputs() / 2;
  std::vector<Value> indices(count);
  std::vector<Value> data(count);
  Value lengths = c.Constant(0);
  for (int i = 0; i < count; ++i) {
    if (c.IsPadded(i) || c.IsPadded(count + i)) {
      Padded places = PaddedAlong(c, i, 0);
      Padded items = PaddedAlong(c, count + i, 0);
      Padded::Agree(c, {&places, &items});
      SetDense(c, i, places.Filled(c, -1));
      SetDense(c, count + i, items.value());
    }
    indices[i] = c.Batched(i);
    data[i] = c.Batched(count + i);
    lengths = c.Op("Maximum", {lengths, CountIds(c, indices[i])});
  }
  const Value capacity = Longest(c, lengths);
  const Value total = c.Add(c.Mul(c.rows(), capacity), 1);
  for (Value& places : indices)
    places = c.Op("Maximum", {c.Add(FoldIds(c, places, true, capacity), 1), 0});
  const Value item_shape =
      c.Subvector(c.ShapeOf(data[0]), c.RankOf(indices[0]));
  indices.insert(indices.begin(), c.Range(0, total));
  indices.push_back(c.Zeros(c.Vector({total, item_shape}), data[0].dtype()));
  indices.insert(indices.end(), data.begin(), data.end());
  const Value stitched = c.Subvector(c.Op("DynamicStitch", indices), 1);
  return c.ReturnLifted({Padded{SplitRows(c, stitched, capacity), lengths}});
}

}  // namespace

void RegisterPaddedSelections(Converters& converters) {
  LiftingRegistry& sources = converters.padded_sources;
  for (LiftingRegistry* registry : {&sources, &converters.padded}) {
    registry->Add("Where", ConvertWhere, "the rank is known, and at most 4");
    registry->Add({"DynamicStitch", "ParallelDynamicStitch"},
                  ConvertDynamicStitch, "the indices may differ by row");
  }
  sources.Add("DynamicPartition", ConvertDynamicPartition);
  sources.Add(
      {"SegmentMax", "SegmentMean", "SegmentMin", "SegmentProd", "SegmentSum"},
      ConvertSortedSegments, "`segment_ids` may differ by row");
  sources.Add({"Unique", "UniqueWithCounts"}, ConvertUnique,
              absl::StrCat("the length is known, and at most ",
                           Target::Stock().costs.longest_unique()));
}

}  // namespace hoist
