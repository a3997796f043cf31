#include "hoist/vectorization/maps/gathering.h"

#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/vectorization/algebra/row_sums.h"

namespace hoist {
namespace {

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
  return Best(b, carry, b.Op("ConcatV2", {b.ExpandDims(start, 0), items, 0}));
}

}  // namespace

Value Gathered(Builder& b, const Carry& carry, Value start, Value items) {
  const auto rows = [&] { return b.Range(0, b.DimOf(items, 0)); };
  switch (carry.role) {
    case Carry::Role::kStore:
      return b.Op("TensorListScatterIntoExistingList", {start, items, rows()});
    case Carry::Role::kAppend:
      return b.Op("ConcatV2", {start, JoinRows(b, items), 0});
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
