// The ops of tf.RaggedTensor.

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/lines.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/vectorization/values/joined.h"

namespace hoist {
namespace {

// The first inputs of the node, as one ragged tensor.
struct Nested {
  std::vector<Packed> lines;
  Packed values;
  // Each level's splits, and then the values.
  Operands operands;
};

Nested NestedIn(Lifting& c, int levels) {
  Nested nested{std::vector<Packed>(levels), c.PackedInput(levels)};
  for (int level = levels - 1; level >= 0; --level) {
    const Packed& below =
        level + 1 < levels ? nested.lines[level + 1] : nested.values;
    nested.lines[level] = LinesIn(c, level, below.lengths());
  }
  for (const Packed& lines : nested.lines)
    nested.operands.emplace_back(
        Splits(c, c.Cast(lines.value(), c.InputType(0).dtype)));
  nested.operands.emplace_back(nested.values.value());
  return nested;
}

absl::Status ReturnRagged(Lifting& c, Value count, Value result) {
  std::vector<Value> levels = result.outputs();
  HOIST_RETURN_IF_ERROR(c.status());
  const Value values = levels.back();
  levels.pop_back();
  return c.ReturnLifted(SplitLines(c, count, levels, {values}));
}

absl::Status ConvertToSparse(Lifting& c) {
  const Nested nested = NestedIn(c, c.num_inputs() - 1);
  const Value sparse = c.Reuse(nested.operands);
  const auto wide = [&](Value x) { return c.Cast(x, DType::kInt64); };
  const Packed& outer = nested.lines[0];
  const Value line = c.Gather(sparse, 0, 1);
  const Packed entries =
      Packed::OfOwners(c, c.rows(), c.Gather(outer.owners(), line));
  const Value own = c.Sub(line, entries.Spread(c, wide(outer.Starts(c))));
  std::vector<Value> shape = {wide(outer.lengths())};
  for (const Packed& lines : nested.lines)
    shape.push_back(wide(Largest(c, lines, lines.value(), 0)));
  for (int axis = 1; axis < nested.values.value().rank(); ++axis)
    shape.push_back(c.Tile(wide(c.DimOf(nested.values.value(), axis))));
  const Value others = ColumnsFrom(c, sparse, 1);
  return c.ReturnLifted(
      {entries.WithValue(c.Op("ConcatV2", {Column(c, own), others, 1})),
       entries.WithValue(sparse.output(1)),
       Batched{c.Op("Pack", shape, {{"axis", 1}})}});
}

absl::Status ConvertRaggedGather(Lifting& c) {
  const int levels = c.num_inputs() - 2;
  if (c.InputRank(levels + 1) != 1)
    return c.Decline("its indices are not a vector");
  const Packed indices = c.PackedInput(levels + 1);
  Operands inputs;
  bool is_shared = true;
  for (int i = 0; i <= levels; ++i) is_shared &= !c.IsBatched(i);
  if (is_shared) {
    for (int i = 0; i <= levels; ++i) inputs.emplace_back(c.Uniform(i));
    inputs.emplace_back(indices.value());
  } else {
    const Nested nested = NestedIn(c, levels);
    inputs = nested.operands;
    inputs.emplace_back(
        Slots(c, nested.lines[0]).Place(indices, indices.value()));
  }
  return ReturnRagged(c, SizeAlong(c, levels + 1, 0), c.Reuse(inputs));
}

absl::Status ConvertRaggedRange(Lifting& c) {
  int model = 0;
  while (model < 2 && c.InputRank(model) == 0) ++model;
  const bool is_single = c.InputRank(model) == 0;
  const Packed lines = is_single ? Packed::OfRows(c, Column(c, c.Batched(0)))
                                 : c.PackedInput(model);
  Operands inputs;
  for (int i = 0; i < 3; ++i)
    inputs.emplace_back(c.InputRank(i) == 0 ? lines.Spread(c, c.Batched(i))
                                            : ItemsLike(c, i, model, lines));
  return ReturnRagged(c, is_single ? c.Constant(1) : SizeAlong(c, model, 0),
                      c.Reuse(inputs));
}

// The lines of the one level that RaggedTensorToTensor has from input 3 on.
Packed LinesOfPartition(Lifting& c, const Packed& values) {
  const auto kinds = c.Attr<std::vector<std::string>>("row_partition_types");
  if (kinds == std::vector<std::string>{"ROW_SPLITS"})
    return LinesIn(c, 3, values.lengths());
  if (kinds != std::vector<std::string>{"FIRST_DIM_SIZE", "VALUE_ROWIDS"} ||
      c.num_inputs() != 5) {
    c.Fail(absl::UnimplementedError("it has several ragged axes"));
    return {};
  }
  const Slots slots(c, CheckedSize(c, SizeIn(c, 3)));
  const Value places = slots.Place(values, ItemsLike(c, 4, 1, values));
  return slots.places().WithValue(
      Packed::OfOwners(c, slots.total(), places).lengths());
}

absl::Status ConvertToTensor(Lifting& c) {
  const Packed values = c.PackedInput(1);
  const Packed lines = LinesOfPartition(c, values);
  // A scalar leaves all sizes open, as -1 does one.
  std::vector<Value> wanted(RankOfInput(c, 1) + 1, c.Constant(-1));
  if (c.InputRank(0) != 0) wanted = SizesIn(c, 0);
  if (wanted.size() != c.InputRank(1) + 1) return c.Decline(kRankOfIrregular);
  const auto chosen = [&](int axis, Value own) {
    const Dim known = c.OutputType(0).shape.dim(axis);
    if (c.sizes().Has(known)) return c.sizes().Size(c, known);
    return c.Select(c.Op("Less", {wanted[axis], 0}), own, wanted[axis]);
  };
  const Value height = chosen(0, lines.lengths());
  const Value width = chosen(1, Largest(c, lines, lines.value(), 0));
  Operands shape = {-1, Longest(c, width)};
  for (const Value size : absl::MakeConstSpan(wanted).subspan(2)) {
    if (size.rank() != 0)
      return c.Decline("its items differ in size between rows");
    shape.emplace_back(size);
  }
  // The lines that are added lie behind all others, and are empty.
  const Value lengths = c.Op("ConcatV2", {lines.value(), {0}, 0});
  const Value dense =
      c.Op("RaggedTensorToTensor",
           {c.Cast(c.Vector(shape), DType::kInt64), values.value(),
            c.Uniform(2), Splits(c, c.Cast(lengths, DType::kInt64))},
           {{"row_partition_types", std::vector<std::string>{"ROW_SPLITS"}}});
  const Value places = c.Range(0, Longest(c, height));
  const Value sources = c.Select(
      c.Op("Less", {places, Column(c, lines.lengths())}),
      c.Add(places, Column(c, lines.Starts(c))), c.DimOf(lines.value(), 0));
  return c.ReturnLifted(
      {Padded(c.Gather(dense, sources), height).WithSize(1, width)});
}

absl::Status ConvertWrapping(Lifting& c) {
  if (c.num_inputs() != 1 || c.Attr<bool>("batched_input"))
    return c.Decline("it is not the result of a tf.map_fn");
  return c.ReturnLifted({Joined{c.PackedInput(0).value()}});
}

}  // namespace

void RegisterRagged(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  constexpr char kRanks[] = "the ranks are known";
  converters.AddSource(packed, {"RaggedTensorToSparse"}, ConvertToSparse,
                       kRanks);
  converters.AddSource(packed, {"RaggedGather"}, ConvertRaggedGather,
                       "`indices` is a vector");
  converters.AddSource(packed, {"RaggedRange"}, ConvertRaggedRange, kRanks);
  converters.AddSource(packed, {"RaggedTensorToTensor"}, ConvertToTensor,
                       "there is one ragged axis, and the default is uniform");
  converters.AddSource(packed, {"RaggedTensorToVariant"}, ConvertWrapping,
                       "it is the result of a `tf.map_fn`");
}

}  // namespace hoist
