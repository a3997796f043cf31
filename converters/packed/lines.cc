#include "hoist/converters/packed/lines.h"

#include <vector>

namespace hoist {

Packed LinesIn(Lifting& c, int input, Value items) {
  const Packed splits = c.PackedInput(input);
  const Packed lines = Packed::OfLengths(c, c.Sub(splits.lengths(), 1));
  const Value starts = splits.Starts(c);
  const Value places = lines.Count(c, starts);
  const Value all = c.Cast(splits.value(), DType::kInt32);
  const Value covers = c.Op(
      "LogicalAnd",
      {c.Op("Equal", {c.Gather(all, starts), 0}),
       c.Op("Equal", {c.Gather(all, c.Add(starts, lines.lengths())), items})});
  return lines.WithValue(
      CheckedAll(c, c.Gather(Differences(c, all), places), covers,
                 "The splits of a ragged tensor do not fit its values."));
}

std::vector<Lifted> SplitLines(Lifting& c, Value count,
                               const std::vector<Value>& levels,
                               const std::vector<Value>& values) {
  std::vector<Lifted> outputs;
  for (const Value splits : levels) {
    const Value bounds = Splits(c, c.batch().ForEachRow(count));
    const Value firsts = c.Gather(splits, bounds);
    const Slots slots(c, c.Add(count, 1));
    const Packed& own = slots.places();
    outputs.push_back(slots.Unfold(
        c.Sub(c.Gather(splits, own.Count(c, c.Subvector(bounds, 0, -1))),
              own.Spread(c, firsts))));
    count = c.Cast(Differences(c, firsts), DType::kInt32);
  }
  const Packed items = Packed::OfLengths(c, count);
  for (const Value value : values) outputs.emplace_back(items.WithValue(value));
  return outputs;
}

Strings StringsIn(Lifting& c, int input) {
  if (c.input(input).is_irregular()) {
    if (c.InputRank(input) != 1)
      c.Fail(absl::UnimplementedError("its strings are not a vector"));
    const Packed items = c.PackedInput(input);
    return {items, items.lengths()};
  }
  const Value count = c.Product(c.RowShape(input));
  return {Packed::OfRows(
              c, c.Reshape(c.Batched(input), c.Vector({c.rows(), count}))),
          count};
}

std::vector<Lifted> SplitMatrix(Lifting& c, const Strings& strings,
                                Value indices, Value values) {
  const auto wide = [&](Value x) { return c.Cast(x, DType::kInt64); };
  const Value line = c.Gather(indices, 0, 1);
  const Value position = c.Gather(indices, 1, 1);
  const Packed entries =
      Packed::OfOwners(c, c.rows(), c.Gather(strings.items.owners(), line));
  const Value own =
      c.Sub(line, entries.Spread(c, wide(strings.items.Starts(c))));
  const Value width = c.Add(Largest(c, entries, position, -1), 1);
  return {entries.WithValue(c.Op("Pack", {own, position}, {{"axis", 1}})),
          entries.WithValue(values),
          Batched{c.Op("Pack", {wide(strings.items.lengths()), width},
                       {{"axis", 1}})}};
}

}  // namespace hoist
