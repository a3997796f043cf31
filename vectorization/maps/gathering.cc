#include "hoist/vectorization/maps/gathering.h"

#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/vectorization/algebra/row_sums.h"
#include "hoist/vectorization/loops/carries.h"

namespace hoist {
namespace {

Value AfterStart(Builder& b, Value start, Value items) {
  return b.Op("ConcatV2", {b.ExpandDims(start, 0), items, 0});
}

// A reduction would share the gradient among equal items.
Value Best(Builder& b, const Carry& carry, Value all) {
  const Value best = b.Op(carry.op, {all, 0});
  if (!IsFloating(all.dtype())) return best;
  const Value ties = b.Cast(b.Op("Equal", {all, best}), DType::kInt32);
  const Value earlier = b.Op(
      "Cumsum", {ties, 0}, {{"exclusive", true}, {"reverse", carry.last_wins}});
  return b.Op(carry.op, {b.Select(b.Op("Equal", {earlier, 0}), all,
                                  Neutral(b, carry.op, all.dtype())),
                         0});
}

Value Reduced(Builder& b, const Carry& carry, Value start, Value items) {
  if (carry.op != "Max" && carry.op != "Min") {
    return b.Op(carry.op == "Prod"  ? "Mul"
                : carry.op == "All" ? "LogicalAnd"
                : carry.op == "Any" ? "LogicalOr"
                                    : "AddV2",
                {start, b.Op(carry.op, {items, 0})});
  }
  for (int rank = items.rank(); rank <= start.rank(); ++rank)
    items = b.ExpandDims(items, 1);
  items = b.BroadcastTo(items, b.Vector({b.DimOf(items, 0), b.ShapeOf(start)}));
  return Best(b, carry, AfterStart(b, start, items));
}

}  // namespace

Value Extended(Builder& b, const Carry& carry, Value start, Value items) {
  if (start.dtype() == DType::kVariant) {
    return b.Op("TensorListFromTensor",
                {items, b.Op("TensorListElementShape", {start},
                             {{"shape_type", DType::kInt32}})});
  }
  return b.Op("ConcatV2",
              {start, WithAxisFirst(b, items, carry.axis), carry.axis});
}

// A NaN beats nothing, and nothing beats it.
Value Winner(Builder& b, const Carry& carry, Value start, Value keys) {
  const Value all = AfterStart(b, start, keys);
  const Value numbers = b.Select(b.Op("Equal", {all, all}), all,
                                 Neutral(b, carry.op, all.dtype()));
  const Value is_best = b.Op("Equal", {all, b.Op(carry.op, {numbers, 0})});
  const Value count = b.DimOf(all, 0);
  Value places = b.Range(0, count);
  for (int axis = 0; axis < start.rank(); ++axis)
    places = b.ExpandDims(places, 1);
  const Value place = b.Op(
      carry.last_wins ? "Max" : "Min",
      {b.Select(is_best, places, carry.last_wins ? b.Constant(0) : count), 0});
  return b.Select(b.Op("Equal", {start, start}), place, 0);
}

Value Chosen(Builder& b, Value winner, Value start, Value items) {
  const Value all = AfterStart(b, start, items);
  if (winner.rank() == 0) return GatherDensely(b, all, winner);
  const Value size = b.Op("Size", {start});
  const Value within = b.Reshape(b.Range(0, size), b.ShapeOf(start));
  return GatherDensely(b, b.Reshape(all, {-1}),
                       b.Add(b.Mul(winner, size), within));
}

Value Gathered(Builder& b, const Carry& carry, Value start, Value items) {
  const auto rows = [&] { return b.Range(0, b.DimOf(items, 0)); };
  switch (carry.role) {
    case Carry::Role::kStore:
      return b.Op("TensorListScatterIntoExistingList", {start, items, rows()});
    case Carry::Role::kScatter:
      // TensorFlow Lite scatters by multiplying, which spreads NaNs.
      if (b.module().target().is_exporter())
        return b.Op("ConcatV2", {JoinRows(b, items),
                                 b.Subvector(start, b.DimOf(items, 0)), 0});
      return b.Op("TensorScatterUpdate",
                  {start, b.ExpandDims(rows(), 1), JoinRows(b, items)});
    default:
      return Reduced(b, carry, start, items);
  }
}

}  // namespace hoist
