// Ops whose result has as many items as their data decides.

#include <cstdint>
#include <utility>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"

namespace hoist {
namespace {

// For each item, its position in its own row.
Value Ranks(Builder& b, const Packed& x) { return x.Count(b, b.Constant(0)); }

absl::Status ConvertPackedWhere(Lifting& c) {
  const Packed x = c.PackedInput(0);
  const Value places = c.Reuse({x.value()});
  const Value items = c.Gather(places, 0, 1);
  const Value own =
      Column(c, c.Cast(c.Gather(Ranks(c, x), items), DType::kInt64));
  const Value others = ColumnsFrom(c, places, 1);
  return c.ReturnLifted(
      {Packed::OfOwners(c, c.rows(), c.Gather(x.owners(), items))
           .WithValue(c.InputRank(0) == 1
                          ? own
                          : c.Op("ConcatV2", {own, others, 1}))});
}

absl::Status ConvertDynamicPartition(Lifting& c) {
  const Packed partitions = c.PackedInput(1);
  const Value ids = partitions.value();
  const Value parts = c.Reuse({ItemsLike(c, 0, 1, partitions), ids});
  const Value owners =
      c.Reuse({c.BroadcastTo(RaiseRank(c, partitions.owners(), c.RankOf(ids)),
                             c.ShapeOf(ids)),
               ids});
  std::vector<Lifted> outputs(c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i)
    outputs[i] = Packed::OfOwners(c, c.rows(), owners.output(i))
                     .WithValue(parts.output(i));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertDynamicStitch(Lifting& c) {
  const int count = c.num_inputs() / 2;
  std::vector<Packed> indices(count);
  Value size = c.Constant(0);
  for (int i = 0; i < count; ++i) {
    if (c.InputRank(i) != 1) return c.Decline("its indices are not vectors");
    indices[i] = c.PackedInput(i);
    size =
        c.Op("Maximum",
             {size, c.Add(Largest(c, indices[i], indices[i].value(), -1), 1)});
  }
  const Slots slots(c, size);
  Operands inputs;
  for (const Packed& own : indices)
    inputs.emplace_back(slots.Place(own, own.value()));
  for (int i = 0; i < count; ++i)
    inputs.emplace_back(ItemsLike(c, count + i, i, indices[i]));
  return c.ReturnLifted({slots.Unfold(c.Op("DynamicStitch", inputs))});
}

// Numbers that are equal where the items are, and lie in one row. A NaN equals
// nothing.
Value Keys(Builder& b, Value items, Value owners) {
  const Value ids = items.dtype() == DType::kInt32
                        ? items
                        : b.Op("Unique", {items}).output(1);
  // Unlike a power of two, an odd factor keeps the rows apart in the low bits
  // too.
  constexpr int64_t kRowStride = 0x1'9E3779B1;
  return b.Add(b.Mul(b.Cast(owners, DType::kInt64), kRowStride),
               b.Cast(ids, DType::kInt64));
}

// The op keeps the order in which it first meets them, and so that of the rows.
absl::Status ConvertUnique(Lifting& c) {
  if (c.InputRank(0) != 1)
    return c.Decline("its input is not known to be a vector");
  const Packed x = c.PackedInput(0);
  const Value distinct = c.Op("Unique", {Keys(c, x.value(), x.owners())});
  const Value ids = distinct.output(1);
  const Value count = c.DimOf(distinct, 0);
  const Value firsts =
      c.Op("UnsortedSegmentMin", {c.Range(0, c.DimOf(ids, 0)), ids, count});
  const Packed kept =
      Packed::OfOwners(c, c.rows(), c.Gather(x.owners(), firsts));
  const DType dtype = c.OutputType(1).dtype;
  const Value own = c.Cast(c.Sub(ids, x.Spread(c, kept.Starts(c))), dtype);
  std::vector<Lifted> outputs = {
      kept.WithValue(c.Gather(x.value(), firsts)),
      c.input(0).is_irregular() ? x.WithValue(own)
                                : Slots(c, SizeAlong(c, 0, 0)).Unfold(own)};
  if (c.num_outputs() > 2)
    outputs.emplace_back(kept.WithValue(
        c.Op("UnsortedSegmentSum", {c.Op("OnesLike", {own}), ids, count})));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertListDiff(Lifting& c) {
  if (c.InputRank(0) != 1 || c.InputRank(1) != 1)
    return c.Decline("its inputs are not known to be vectors");
  const Packed x = c.PackedInput(0);
  const Packed y = c.PackedInput(1);
  const Value keys = Keys(c, c.Op("ConcatV2", {x.value(), y.value(), 0}),
                          c.Op("ConcatV2", {x.owners(), y.owners(), 0}));
  const Value count = c.DimOf(x.value(), 0);
  const Value left =
      c.Op("ListDiff", {c.Subvector(keys, 0, count), c.Subvector(keys, count)})
          .output(1);
  const Packed kept = Packed::OfOwners(c, c.rows(), c.Gather(x.owners(), left));
  return c.ReturnLifted({kept.WithValue(c.Gather(x.value(), left)),
                         kept.WithValue(c.Cast(c.Gather(Ranks(c, x), left),
                                               c.OutputType(1).dtype))});
}

}  // namespace

void RegisterPackedSelections(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  constexpr char kVectors[] = "the ranks are known";
  packed.Add("Where", ConvertPackedWhere);
  converters.AddSource(packed, {"DynamicPartition"}, ConvertDynamicPartition,
                       kVectors);
  converters.AddSource(packed, {"DynamicStitch", "ParallelDynamicStitch"},
                       ConvertDynamicStitch);
  converters.AddSource(packed, {"Unique", "UniqueWithCounts"}, ConvertUnique,
                       kVectors);
  converters.AddSource(packed, {"ListDiff"}, ConvertListDiff, kVectors);
}

}  // namespace hoist
