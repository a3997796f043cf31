// Ops that take strings apart, and put the pieces together again.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "hoist/converters/common/ids.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// The strings of all rows as one vector, of which each row has `per_row`.
Value AllStrings(Lifting& c, Value per_row) {
  return c.Reshape(c.Batched(0), c.Vector({c.Mul(c.rows(), per_row)}));
}

// The result is a sparse matrix, with a line of tokens for each string.
absl::Status ConvertSplit(Lifting& c) {
  const Value per_row = c.Product(c.RowShape(0));
  const Value strings = AllStrings(c, per_row);
  const Value sparse = c.Reuse({strings, c.Uniform(1)});
  const Value line = c.Gather(sparse, 0, 1);
  const Value counts =
      SplitRows(c,
                c.Op("UnsortedSegmentSum",
                     {c.Op("OnesLike", {line}), line, c.DimOf(strings, 0)}),
                per_row);
  const Value lengths = c.Cast(c.Op("Sum", {counts, 1}), DType::kInt32);
  const Value height = c.Cast(per_row, DType::kInt64);
  const Value width = c.Op("Maximum", {c.Op("Max", {counts, 1}), 0});
  const Value indices =
      c.Op("Pack", {c.Op("FloorMod", {line, height}), c.Gather(sparse, 1, 1)},
           {{"axis", 1}});
  return c.ReturnLifted(
      {Padded::FromItems(c, indices, lengths),
       Padded::FromItems(c, sparse.output(1), lengths),
       Batched{c.Op("Pack", {c.Tile(height), width}, {{"axis", 1}})}});
}

// The result is ragged: where each string starts, and then the characters.
absl::Status ConvertUnicodeDecode(Lifting& c) {
  const Value per_row = c.Product(c.RowShape(0));
  const Value splits = c.Reuse({AllStrings(c, per_row)});
  const Value starts = c.ExpandDims(c.Mul(c.Range(0, c.rows()), per_row), 1);
  const Value own =
      c.Sub(c.Gather(splits, c.Add(starts, c.Range(0, c.Add(per_row, 1)))),
            c.Gather(splits, starts));
  const Value lengths = c.Cast(c.Gather(own, per_row, 1), DType::kInt32);
  std::vector<Lifted> outputs = {Batched{own}};
  for (int i = 1; i < c.num_outputs(); ++i)
    outputs.push_back(Padded::FromItems(c, splits.output(i), lengths));
  return c.ReturnLifted(std::move(outputs));
}

// Every item brings a separator along, and the first one is cut off afterwards.
absl::Status ConvertReduceJoin(Lifting& c) {
  Padded x = c.PaddedInput(0);
  const auto axes = c.InputType(1).Ints();
  if (!axes || !c.IsPadded(0) || std::ranges::none_of(*axes, [&](int64_t axis) {
        return c.InputType(0).shape.Axis(axis) == x.axis();
      }))
    return c.Decline("it keeps the axis that differs in size between rows");
  const auto separator = c.Attr<std::string>("separator");
  x = x.WithValue(c.Op("StringJoin", {c.String(separator), x.value()}));
  const Value joined = c.Reuse(
      {x.Filled(c, c.String("")), c.BatchedAxis(c.Uniform(1), c.InputRank(0))},
      {{"separator", ""}});
  const Value length = c.Op("StringLength", {joined});
  return c.Return(
      c.Op("Substr",
           {joined, c.Op("Minimum", {length, std::ssize(separator)}), length}));
}

}  // namespace

void RegisterPaddedText(Converters& converters) {
  converters.padded_sources.Add({"StringSplit", "StringSplitV2"}, ConvertSplit,
                                "the separator is uniform");
  converters.padded_sources.Add({"UnicodeDecode", "UnicodeDecodeWithOffsets"},
                                ConvertUnicodeDecode);
  converters.padded.Add("ReduceJoin", ConvertReduceJoin);
}

}  // namespace hoist
