#include "hoist/vectorization/values/rows.h"

#include <string_view>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/gathers.h"

namespace hoist {

Value RaiseRank(Builder& b, Value x, Value rank) {
  const Value missing = b.Sub(rank, b.RankOf(x));
  if (missing.type().Int() == 0) return x;
  if (missing.type().Int() == 1) return b.ExpandDims(x, 1);
  const Value ones = b.Op("Fill", {b.Vector({missing}), 1});
  return b.Reshape(x, b.Vector({b.DimOf(x, 0), ones, b.DimsOf(x, 1)}));
}

Value SwapLeadingAxes(Builder& b, Value x) {
  const Value rank = b.RankOf(x);
  return b.Transpose(x, b.Vector({1, 0, b.Range(2, rank)}));
}

// A gather has a sparse gradient, which TensorFlow cannot pass into an If that
// lies in a While. Any call or loop may yet turn into an If.
Value TakeRows(Builder& b, Value x, Value indices) {
  return x && KindOf(*SkipIdentities(x).node()) != NodeKind::kPlain
             ? GatherDensely(b, x, indices)
             : b.Gather(x, indices);
}

Value GatherAlongRows(Builder& b, Value x, Value positions, int axis) {
  const Value lines = b.DimsOf(x, 0, axis);
  const Value count = b.Product(lines);
  const Value length = b.DimOf(x, axis);
  const Value ones =
      b.Op("Fill", {b.Vector({b.Sub(b.RankOf(positions), axis)}), 1});
  const Value starts =
      b.Reshape(b.Mul(b.Range(0, count), length), b.Vector({lines, ones}));
  const Value items =
      b.Reshape(x, b.Vector({b.Mul(count, length), b.DimsOf(x, axis + 1)}));
  return GatherDensely(b, items,
                       b.Add(b.Cast(positions, DType::kInt32), starts));
}

// A Slice takes several times as long for so few columns.
Value ColumnsFrom(Builder& b, Value matrix, int first) {
  return b.Gather(matrix, b.Range(first, b.DimOf(matrix, 1)), 1);
}

Value PutRows(Builder& b, Value x, Value indices, Value rows) {
  return Overwrite(b, x, b.ExpandDims(indices, 1), rows);
}

Value Overwrite(Builder& b, Value target, Value places, Value items) {
  const Value size =
      b.Product(b.Subvector(b.ShapeOf(target), b.DimOf(places, -1)));
  if (size.type().Int() == 0) return target;
  // The kernel takes no items only if it gets no places either.
  if (!size.type().Int()) {
    const Value count = b.Mul(b.DimOf(places, 0), b.Op("Sign", {size}));
    places = b.Subvector(places, 0, count);
    items = b.Subvector(items, 0, count);
  }
  return b.Op("TensorScatterUpdate", {target, places, items});
}

Value Grow(Builder& b, Value items, Value capacity, int axis) {
  const Value missing =
      b.Op("Maximum", {b.Sub(capacity, b.DimOf(items, axis)), 0});
  if (missing.type().Int() == 0) return items;
  const Value zeros = b.Zeros(
      b.Vector({b.DimsOf(items, 0, axis), missing, b.DimsOf(items, axis + 1)}),
      items.dtype());
  return b.Op("ConcatV2", {items, zeros, axis});
}

Value Starts(Builder& b, Value lengths) {
  return b.Op("Cumsum", {lengths, 0}, {{"exclusive", true}});
}

Value Splits(Builder& b, Value lengths) {
  return Starts(b, b.Op("ConcatV2", {lengths, {0}, 0}));
}

Value Differences(Builder& b, Value splits) {
  return b.Sub(b.Subvector(splits, 1), b.Subvector(splits, 0, -1));
}

Value Positions(Builder& b, Value mask) {
  return b.Cast(b.Squeeze(b.Op("Where", {mask}), {1}), DType::kInt32);
}

Value Longest(Builder& b, Value lengths) {
  if (lengths.rank() == 0) return lengths;
  return b.Op("Maximum", {b.Op("Max", {lengths, 0}), 0});
}

Value RoomFor(Builder& b, Value lengths, Value bound) {
  return bound && lengths.rank() != 0 && b.module().target().is_exporter()
             ? bound
             : Longest(b, lengths);
}

Value OneLength(Builder& b, Value lengths) {
  const Value length = Longest(b, lengths);
  return b.Checked(length, b.Op("All", {b.Op("Equal", {lengths, length}), 0}),
                   "The results of a map differ in shape between rows.");
}

Value CheckedAll(Builder& b, Value x, Value condition,
                 std::string_view message) {
  return b.Checked(x, b.Op("All", {condition, b.Range(0, b.RankOf(condition))}),
                   message);
}

}  // namespace hoist
