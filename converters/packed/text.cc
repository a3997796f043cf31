// Ops that take strings apart, and put the pieces together again.

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/lines.h"
#include "hoist/graph/rewrite/reductions.h"

namespace hoist {
namespace {

absl::Status ConvertSplit(Lifting& c) {
  const Strings strings = StringsIn(c, 0);
  const Value sparse = c.Reuse({strings.items.value(), c.Uniform(1)});
  return c.ReturnLifted(SplitMatrix(c, strings, sparse, sparse.output(1)));
}

// The result is ragged: where each string starts, and then the characters.
absl::Status ConvertUnicodeDecode(Lifting& c) {
  const Strings strings = StringsIn(c, 0);
  const Value splits = c.Reuse({strings.items.value()});
  std::vector<Value> values;
  for (int i = 1; i < c.num_outputs(); ++i) values.push_back(splits.output(i));
  return c.ReturnLifted(SplitLines(c, strings.count, {splits}, values));
}

Value SplitsOf(Lifting& c, const Packed& lines) {
  return Splits(c, c.Cast(lines.value(), c.InputType(1).dtype));
}

absl::Status ConvertUnicodeEncode(Lifting& c) {
  const Packed characters = c.PackedInput(0);
  const Packed lines = LinesIn(c, 1, characters.lengths());
  return c.ReturnLifted(
      {Slots(c, c.Sub(SizeAlong(c, 1, 0), 1))
           .Unfold(c.Reuse({characters.value(), SplitsOf(c, lines)}))});
}

// An empty line has grams of padding, unless all lines of its row are empty.
absl::Status ConvertNGrams(Lifting& c) {
  const Packed words = c.PackedInput(0);
  const Packed lines = LinesIn(c, 1, words.lengths());
  Value grams = c.Reuse({words.value(), SplitsOf(c, lines)});
  Value splits = grams.output(1);
  if (c.Attr<int64_t>("pad_width") != 0) {
    const Value counts = c.Cast(Differences(c, splits), DType::kInt32);
    const Value has_words =
        lines.Spread(c, c.Op("Greater", {words.lengths(), 0}));
    const Packed all = Packed::OfLengths(c, counts).WithValue(grams);
    const Packed kept = all.Filtered(c, all.Spread(c, has_words));
    grams = kept.value();
    splits = Splits(c, c.Cast(kept.lengths(), splits.dtype()));
  }
  const std::vector<Lifted> own =
      SplitLines(c, c.Sub(SizeAlong(c, 1, 0), 1), {splits}, {grams});
  return c.ReturnLifted({own[1], own[0]});
}

// The kernel leaves out the separator after an empty start. So every item
// brings one along, and the first is cut off afterwards.
absl::Status ConvertReduceJoin(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  if (!axes || axes->empty()) return c.Decline("its axes are not known");
  if (axes->front() != 0) return ConvertItemwise(c);
  if (axes->size() > 1) return c.Decline("it joins along several axes");
  const Packed x = c.PackedInput(0);
  const auto separator = c.Attr<std::string>("separator");
  const Value items =
      separator.empty() ? x.value()
                        : c.Op("StringJoin", {c.String(separator), x.value()});
  Value joined = c.Op("UnsortedSegmentJoin", {items, x.owners(), c.rows()});
  if (!separator.empty()) {
    const Value length = c.Op("StringLength", {joined});
    joined = c.Op(
        "Substr",
        {joined, c.Op("Minimum", {length, std::ssize(separator)}), length});
  }
  return c.Return(c.Attr<bool>("keep_dims") ? c.ExpandDims(joined, 1) : joined);
}

}  // namespace

void RegisterPackedText(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  converters.AddSource(packed, {"StringSplit", "StringSplitV2"}, ConvertSplit,
                       "the separator is uniform");
  converters.AddSource(packed, {"UnicodeDecode", "UnicodeDecodeWithOffsets"},
                       ConvertUnicodeDecode);
  converters.AddSource(packed, {"UnicodeEncode"}, ConvertUnicodeEncode,
                       "the ranks are known");
  converters.AddSource(packed, {"StringNGrams"}, ConvertNGrams,
                       "the ranks are known");
  packed.Add("ReduceJoin", ConvertReduceJoin);
}

}  // namespace hoist
