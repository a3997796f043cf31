// tf.repeat makes as many copies of each item as any needs, and masks them.

#include <cstdint>
#include <string_view>

#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {
namespace {

// Input 0 of the node that makes `value`, if that has `op`; or null.
Value Before(Value value, std::string_view op) {
  const Node* node = value ? MadeBy(value, op) : nullptr;
  return node != nullptr ? node->inputs[0] : Value();
}

// The tensor to which `value` adds axis 1, or null.
Value WithoutSecondAxis(Value value) {
  const Value x = Before(value, "ExpandDims");
  return x && value.shape().Axis(
                  value.node()->inputs[1].type().Int().value_or(0)) == 1
             ? x
             : Value();
}

// Whether `multiples` is [1, times, 1, ...].
bool RepeatsSecondAxis(Value multiples, Value times) {
  const Node* pack = MadeBy(multiples, "Pack");
  for (int i = 0; pack != nullptr && i < pack->num_inputs(); ++i) {
    if (i == 1 ? pack->inputs[i] != times : pack->inputs[i].type().Int() != 1)
      return false;
  }
  return pack != nullptr;
}

// An item's source is the number of runs that end at or before it.
Value Sources(Builder& b, Value counts) {
  const Value total = b.Op("Sum", {counts, 0});
  const Value ends = b.Op("Cumsum", {counts, 0});
  const Value is_inside = b.Op("Less", {ends, total});
  const Value endings =
      b.Op("UnsortedSegmentSum",
           {b.Op("OnesLike", {counts}), b.Select(is_inside, ends, -1), total});
  return b.Op("Cumsum", {endings, 0});
}

}  // namespace

Value GatherRepeats(Builder& b, const RowFacts&, const Node& node) {
  if (!node.Is("GatherV2") || node.inputs[2].type().Int() != 0 ||
      node.Attr<int64_t>("batch_dims") != 0 || node.inputs[1].rank() != 1)
    return {};
  const Value copies = Before(node.inputs[0], "Reshape");
  const Value x = WithoutSecondAxis(Before(copies, "Tile"));
  const Value flat_mask = Before(Before(node.inputs[1], "Squeeze"), "Where");
  const Value mask = Before(flat_mask, "Reshape");
  const Value steps = Before(mask, "Less");
  if (!x || Before(steps, "Range").type().Int() != 0) return {};
  const Node& range = *steps.node();
  Value limits = mask.node()->inputs[1];
  if (const Value uncast = Before(limits, "Cast");
      uncast.dtype() == limits.dtype())
    limits = uncast;
  const Value counts = WithoutSecondAxis(limits);
  if (counts.rank() != 1 || counts.dtype() != DType::kInt32 ||
      flat_mask.rank() != 1 || range.inputs[2].type().Int() != 1 ||
      !RepeatsSecondAxis(copies.node()->inputs[1], range.inputs[1]) ||
      !counts.shape().dim(0).SameAs(x.shape().dim(0)) || x.rank() < 1 ||
      !x.shape().Row().SameAs(node.types[0].shape.Row()))
    return {};
  const Value kept =
      b.Op("Minimum", {b.Op("Maximum", {counts, 0}), range.inputs[1]});
  return GatherDensely(b, x, Sources(b, kept));
}

}  // namespace hoist
