#include "hoist/vectorization/algebra/updates.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {
namespace {

// Taking the item off the total would lose what is small beside it.
Value SumUpdated(Builder& b, const Update& update) {
  const Value wide = b.Cast(update.table, DType::kDouble);
  const auto beyond = [&](bool reverse) {
    return b.Op("Cumsum", {wide, 0},
                {{"exclusive", true}, {"reverse", reverse}});
  };
  const Value others =
      GatherDensely(b, b.Add(beyond(false), beyond(true)), update.position);
  return b.Add(b.Cast(others, update.item.dtype()), update.item);
}

// Zero, with the gradient of `x`.
Value GradientOnly(Builder& b, Value x) {
  return b.Select(b.Op("IsFinite", {x}), b.Sub(x, b.Op("StopGradient", {x})),
                  0);
}

// Without any one item, the highest is the table's highest or its second.
Value HighestUpdated(Builder& b, const Update& update) {
  const DType dtype = update.table.dtype();
  const auto one_if = [&](Value holds) { return b.Cast(holds, dtype); };
  const auto same = [&](Value x, Value y) { return b.Op("Equal", {x, y}); };
  const Value is_nan = b.Op("IsNan", {update.table});
  const Value table = b.Select(is_nan, Lowest(b, dtype), update.table);
  const auto count = [&](Value x) {
    return b.Op("Sum", {one_if(same(table, x)), 0});
  };
  const Value first = b.Op("Max", {table, 0});
  const Value second =
      b.Op("Max", {b.Select(same(table, first), Lowest(b, dtype), table), 0});

  const Value old = GatherDensely(b, table, update.position);
  const Value was_alone =
      b.Op("LogicalAnd", {same(old, first), b.Op("Equal", {count(first), 1})});
  const Value rest = b.Select(was_alone, second, first);
  const Value best =
      b.Op("StopGradient", {b.Op("Maximum", {rest, update.item})});

  // All items that tie share the gradient.
  const Value rest_wins = one_if(same(rest, best));
  const Value of_rest =
      b.Mul(rest_wins, b.Select(was_alone, count(second), count(first)));
  const Value of_old = b.Mul(rest_wins, one_if(same(old, rest)));
  const Value of_item = one_if(same(update.item, best));
  const Value shares = b.Add(b.Sub(b.Mul(of_rest, GradientOnly(b, rest)),
                                   b.Mul(of_old, GradientOnly(b, old))),
                             b.Mul(of_item, GradientOnly(b, update.item)));
  const Value ties =
      b.Op("Maximum", {b.Add(b.Sub(of_rest, of_old), of_item), 1});

  const Value nans = b.Cast(is_nan, DType::kInt32);
  const Value keeps_nan = b.Op(
      "Greater", {b.Op("Sum", {nans, 0}), b.Gather(nans, update.position)});
  return b.Select(keeps_nan, std::numeric_limits<double>::quiet_NaN(),
                  b.Add(best, b.Op("RealDiv", {shares, ties})));
}

}  // namespace

std::optional<Update> Update::Of(Builder& b, const Node& node) {
  const bool adds = node.Is("TensorScatterAdd");
  if ((!adds && !node.Is("TensorScatterUpdate")) ||
      node.inputs[1].shape() != Shape({1, 1}) || node.inputs[0].rank() < 1 ||
      node.inputs[2].rank() != node.inputs[0].rank())
    return std::nullopt;
  const Value table = node.inputs[0];
  Value position = b.Cast(b.Squeeze(node.inputs[1], {0, 1}), DType::kInt64);
  const Value length = b.Cast(b.DimOf(table, 0), DType::kInt64);
  position = b.Checked(position,
                       b.Op("LogicalAnd", {b.Op("GreaterEqual", {position, 0}),
                                           b.Op("Less", {position, length})}),
                       "The index of an update is out of range.");
  const Value item = b.Squeeze(node.inputs[2], {0});
  return Update{table, position,
                adds ? b.Add(GatherDensely(b, table, position), item) : item};
}

Value ReduceUpdated(Builder& b, const RowFacts& facts, const Node& node) {
  const bool sums = node.Is("Sum") || node.Is("Mean");
  if (!sums && !node.Is("Max") && !node.Is("Min")) return {};
  const Value x = node.inputs[0];
  const Node* source = facts.Dispensable(x);
  if (source == nullptr || source->inputs.empty() ||
      facts.Varies(source->inputs[0]) ||
      ReducedAxes(node) != std::vector<int64_t>{0} ||
      node.Attr<bool>("keep_dims") ||
      (x.dtype() != DType::kFloat && x.dtype() != DType::kDouble) ||
      !b.module().costs().PreparesTable(x.type(), facts.rows()))
    return {};
  const std::optional<Update> update = Update::Of(b, *source);
  if (!update) return {};
  if (node.Is("Sum")) return SumUpdated(b, *update);
  if (node.Is("Max")) return HighestUpdated(b, *update);
  if (node.Is("Mean"))
    return b.Op("RealDiv", {SumUpdated(b, *update),
                            b.Cast(b.DimOf(update->table, 0), x.dtype())});
  return b.Op(
      "Neg", {HighestUpdated(b, {b.Op("Neg", {update->table}), update->position,
                                 b.Op("Neg", {update->item})})});
}

}  // namespace hoist
