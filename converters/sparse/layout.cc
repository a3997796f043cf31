// Ops that move the entries of a sparse tensor.

#include <cstdint>
#include <utility>
#include <vector>

#include "hoist/converters/sparse/entries.h"
#include "hoist/converters/sparse/families.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/rewrite/gathers.h"

namespace hoist {
namespace {

Value AsMatrix(Builder& b, const std::vector<Value>& columns) {
  return b.Op("Pack", columns, {{"axis", 1}});
}

// A tensor that all rows share is compared with each row's window where it is.
absl::Status ConvertSparseSlice(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  const std::vector<Value> starts = WideSizesIn(c, 3, x.rank());
  const std::vector<Value> wanted = WideSizesIn(c, 4, x.rank());
  const bool is_shared = !c.IsBatched(0) && !c.IsBatched(1);
  const Value indices = is_shared ? c.Uniform(0) : x.indices.value();
  const auto for_entries = [&](Value by_row) {
    return is_shared ? Column(c, by_row) : x.indices.Spread(c, by_row);
  };
  Entries slice;
  // The axes that all rows cut alike come first, as they cost least.
  Value masks[] = {c.Constant(1, DType::kBool), c.Constant(1, DType::kBool)};
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Value at = c.Gather(indices, axis, 1);
    const Value end = c.Add(starts[axis], wanted[axis]);
    Value& mask = masks[end.rank() == 0 ? 0 : 1];
    mask =
        c.Op("LogicalAnd",
             {mask, c.Op("LogicalAnd",
                         {c.Op("GreaterEqual", {at, for_entries(starts[axis])}),
                          c.Op("Less", {at, for_entries(end)})})});
    slice.sizes.push_back(
        c.Op("Maximum",
             {c.Sub(c.Op("Minimum", {end, x.sizes[axis]}), starts[axis]), 0}));
  }
  const Value mask = c.Op("LogicalAnd", {masks[0], masks[1]});
  Value kept;
  Value owners;
  if (is_shared) {
    const Value places =
        c.Op("Where",
             {c.BroadcastTo(mask, c.Vector({c.rows(), c.DimOf(indices, 0)}))});
    owners = c.Gather(places, 0, 1);
    kept = c.Gather(places, 1, 1);
  } else {
    kept = Positions(c, mask);
    owners = c.Gather(x.indices.owners(), kept);
  }
  slice.indices = Packed::OfOwners(c, c.rows(), owners);
  const Value origin =
      c.IsBatched(3) ? slice.indices.Spread(c, c.Batched(3)) : c.Uniform(3);
  slice.indices =
      slice.indices.WithValue(c.Sub(c.Gather(indices, kept), origin));
  slice.values = GatherDensely(c, is_shared ? c.Uniform(1) : x.values, kept);
  return c.ReturnLifted(slice.AsOutputs(c));
}

absl::Status ConvertSparseReshape(Lifting& c) {
  const int64_t from = c.InputType(1).shape.dim(0).value();
  const int64_t to = c.InputType(2).shape.dim(0).value();
  if (std::min(from, to) < 1 || std::max(from, to) > kMaxKnownElements)
    return c.Decline("the rank of its sparse tensor is not known");
  const Entries x{c.PackedInput(0), Value(),
                  WideSizesIn(c, 1, static_cast<int>(from))};
  Value flat = x.Coordinates(c, 0);
  Value total = x.sizes[0];
  for (int axis = 1; axis < from; ++axis) {
    flat = c.Add(c.Mul(flat, x.indices.Spread(c, x.sizes[axis])),
                 x.Coordinates(c, axis));
    total = c.Mul(total, x.sizes[axis]);
  }
  Entries result{.sizes = WideSizesIn(c, 2, static_cast<int>(to))};
  Value given = c.Constant(1, DType::kInt64);
  for (const Value size : result.sizes)
    given = c.Mul(given, c.Op("Abs", {size}));
  const Value rest = c.Op("FloorDiv", {total, c.Op("Maximum", {given, 1})});
  Value product = c.Constant(1, DType::kInt64);
  for (Value& size : result.sizes) {
    if (size.type().Int().value_or(-1) < 0)
      size = c.Select(c.Op("Less", {size, 0}), rest, size);
    product = c.Mul(product, size);
  }
  flat = CheckedAll(
      c, flat, c.Op("Equal", {product, total}),
      "A sparse tensor does not have as many elements as its new shape.");
  std::vector<Value> columns(to);
  for (int64_t axis = to - 1; axis > 0; --axis) {
    const Value size = x.indices.Spread(c, result.sizes[axis]);
    const Value above = c.Op("Div", {flat, size});
    columns[axis] = c.Sub(flat, c.Mul(above, size));
    flat = above;
  }
  columns[0] = flat;
  result.indices = x.indices.WithValue(AsMatrix(c, columns));
  const std::vector<Lifted> outputs = result.AsOutputs(c);
  return c.ReturnLifted({outputs[0], outputs[2]});
}

absl::Status ConvertSparseReorder(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  const Value sorted = c.Reuse(x.AsOperands(c));
  return c.ReturnLifted({x.indices.WithValue(ColumnsFrom(c, sorted, 1)),
                         x.indices.WithValue(sorted.output(1))});
}

absl::Status ConvertSparseConcat(Lifting& c) {
  const int count = c.num_inputs() / 3;
  std::vector<Entries> parts(count);
  for (int i = 0; i < count; ++i) parts[i] = Entries::In(c, i, count);
  const int along = KnownAxis(c, Shape::OfRank(parts[0].rank()),
                              c.Attr<int64_t>("concat_dim"));
  std::vector<Value> sizes = parts[0].sizes;
  Operands inputs(c.num_inputs(), 0);
  for (int i = 0; i < count; ++i) {
    if (parts[i].rank() != sizes.size() ||
        (i + 1 < count && parts[i].sizes[along].rank() != 0))
      return c.Decline("where its parts start differs between rows");
    if (i > 0) sizes[along] = c.Add(sizes[along], parts[i].sizes[along]);
    const Operands own = parts[i].AsOperands(c);
    for (int k = 0; k < own.size(); ++k) inputs[k * count + i] = own[k];
  }
  const Value joined = c.Reuse(inputs, {{"concat_dim", along + 1}});
  Entries result = Entries::Split(c, joined, joined.output(1));
  result.sizes = std::move(sizes);
  return c.ReturnLifted(result.AsOutputs(c));
}

// Here the lines of all rows lie below each other.
absl::Status ConvertFillEmptyRows(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  const auto wide = [&](Value n) { return c.Cast(n, DType::kInt64); };
  const auto with_first = [&](Value first, Value indices) {
    return c.Op("ConcatV2", {Column(c, first), ColumnsFrom(c, indices, 1), 1});
  };
  const Slots lines(c, c.Cast(x.sizes[0], DType::kInt32));
  const Value shape =
      c.Vector({wide(lines.total()), c.Subvector(ShapeOfAll(c, x.sizes), 2)});
  const Value filled =
      c.Reuse({with_first(lines.Place(x.indices, x.Coordinates(c, 0)),
                          x.indices.value()),
               x.values, shape, c.Uniform(3)});
  const Value line = c.Gather(filled, 0, 1);
  const Packed entries =
      Packed::OfOwners(c, c.rows(), c.Gather(lines.places().owners(), line));
  const Value own =
      c.Sub(line, entries.Spread(c, wide(lines.places().Starts(c))));
  const Value places =
      c.Sub(filled.output(3), x.indices.Spread(c, wide(entries.Starts(c))));
  return c.ReturnLifted({entries.WithValue(with_first(own, filled)),
                         entries.WithValue(filled.output(1)),
                         lines.Unfold(filled.output(2)),
                         x.indices.WithValue(places)});
}

absl::Status ConvertToDense(Lifting& c) {
  const Packed given = c.PackedInput(0);
  const int64_t rank = c.InputType(1).shape.dim(0).value();
  if (rank < 1 || rank > kMaxKnownElements || c.InputRank(2) < 0)
    return c.Decline("the rank of its sparse tensor is not known");
  // A vector is short for one column, and one value stands for all.
  const Value indices =
      c.InputRank(0) == 1 ? Column(c, given.value()) : given.value();
  const Entries x{given.WithValue(indices),
                  c.InputRank(2) == 0 ? given.Spread(c, c.Input(2))
                                      : ItemsLike(c, 2, 0, given),
                  WideSizesIn(c, 1, static_cast<int>(rank))};
  const Value dense =
      c.Reuse({x.Joined(c), ShapeOfAll(c, x.sizes), x.values, c.Uniform(3)});
  return c.ReturnLifted({WithSizes(c, dense, x.sizes)});
}

}  // namespace

void RegisterSparseLayout(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  converters.AddSource(packed, {"SparseSlice"}, ConvertSparseSlice,
                       kKnownRanks);
  converters.AddSource(packed, {"SparseReshape"}, ConvertSparseReshape,
                       kKnownRanks);
  converters.AddSource(packed, {"SparseReorder"}, ConvertSparseReorder,
                       kKnownRanks);
  converters.AddSource(
      packed, {"SparseConcat"}, ConvertSparseConcat,
      "the ranks are known, and each part starts at one place in all rows");
  converters.AddSource(packed, {"SparseFillEmptyRows"}, ConvertFillEmptyRows,
                       "the ranks are known, and the default is uniform");
  converters.AddSource(packed, {"SparseToDense"}, ConvertToDense);
}

}  // namespace hoist
