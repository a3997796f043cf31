// Computing only the part of a tensor that a slice or a gather takes.

#include <algorithm>
#include <optional>
#include <vector>

#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/vectorization/algebra/identities.h"
#include "hoist/vectorization/algebra/updates.h"

namespace hoist {
namespace {

// Moves one selection towards the sources of its input.
class Selection {
 public:
  Selection(Builder& b, const RowFacts& facts, const Node& node)
      : b_(b), facts_(facts), node_(node) {}

  // The selection of `x` without the node that makes it, or null.
  Value Bypass(Value x, int depth = 0) {
    constexpr int kMostSteps = 32;
    const Node* source = facts_.Dispensable(x);
    if (source == nullptr || depth == kMostSteps) return {};
    if (source->Is("Identity")) return Bypass(source->inputs[0], depth + 1);
    if (TraitsOf(*source).is_pointwise()) return OfPointwise(*source, depth);
    if (!IsAlongFirstAxis()) return {};
    return source->Is("Roll") ? OfRoll(*source) : OfUpdate(*source, depth);
  }

 private:
  bool IsAlongFirstAxis() const {
    if (node_.Is("GatherV2")) return node_.inputs[2].type().Int() == 0;
    const SliceMasks masks = SliceMasks::FromAttrs(node_.attrs);
    return node_.Is("StridedSlice") && node_.inputs[1].shape().dim(0) == 1 &&
           (masks.ellipsis | masks.new_axis) == 0;
  }

  Value Apply(Value x) {
    if (node_.Is("GatherV2") && IsAlongFirstAxis())
      return GatherDensely(b_, x, node_.inputs[1]);
    std::vector<Value> inputs(node_.inputs.begin(), node_.inputs.end());
    inputs[0] = x;
    return OpLike(b_, node_, inputs);
  }

  Value Of(Value x, int depth) {
    const Value bypassed = Bypass(x, depth + 1);
    return bypassed ? bypassed : Apply(x);
  }

  Value OfPointwise(const Node& source, int depth) {
    const Shape& shape = source.types[0].shape;
    const auto is_whole = [&](Value x) { return x.shape().SameAs(shape); };
    const auto is_repeated = [&](Value x) {
      return x.rank() == 0 ||
             (IsAlongFirstAxis() && x.rank() > 0 &&
              (x.rank() < shape.rank() || x.shape().dim(0) == 1));
    };
    const auto spans_first_axis = [&](Value x) {
      return IsAlongFirstAxis() && x.rank() == shape.rank() &&
             x.shape().dim(0).SameAs(shape.dim(0));
    };
    const auto is_selected = [&](Value x) {
      return is_whole(x) || spans_first_axis(x);
    };
    if (std::ranges::none_of(source.inputs, is_selected) ||
        !std::ranges::all_of(source.inputs, [&](Value x) {
          return is_selected(x) || is_repeated(x) ||
                 (!facts_.Varies(x) && shape.IsFullyKnown());
        }))
      return {};
    std::vector<Value> inputs;
    for (const Value x : source.inputs) {
      inputs.push_back(is_selected(x)    ? Of(x, depth)
                       : !is_repeated(x) ? Apply(b_.BroadcastTo(
                                               x, *KnownValues(shape.dims())))
                       : x.rank() == shape.rank() ? b_.Squeeze(x, {0})
                                                  : x);
    }
    return OpLike(b_, source, inputs);
  }

  // Where along axis 0 of `x` each selected item is.
  Value Positions(Value x) { return Apply(b_.Range(0, b_.DimOf(x, 0))); }

  Value OfRoll(const Node& roll) {
    const Value x = roll.inputs[0];
    const std::optional<int64_t> axis = roll.inputs[2].type().Int();
    if (!axis || x.shape().Axis(*axis) != 0 ||
        roll.inputs[1].shape().NumElements() != 1 ||
        roll.inputs[1].dtype() != DType::kInt32)
      return {};
    const Value period = b_.Op("Maximum", {b_.DimOf(x, 0), 1});
    // Reduced first, so that the subtraction cannot overflow.
    const Value shift =
        b_.Op("FloorMod", {b_.Reshape(roll.inputs[1], b_.Vector({})), period});
    return GatherDensely(
        b_, x, b_.Op("FloorMod", {b_.Sub(Positions(x), shift), period}));
  }

  Value OfUpdate(const Node& source, int depth) {
    const std::optional<Update> update = Update::Of(b_, source);
    if (!update) return {};
    Value is_new = b_.Op(
        "Equal",
        {b_.Cast(Positions(update->table), DType::kInt64), update->position});
    for (int axis = 1; axis < update->table.rank(); ++axis)
      is_new = b_.ExpandDims(is_new, -1);
    return b_.Select(is_new, update->item, Of(update->table, depth));
  }

  Builder& b_;
  const RowFacts& facts_;
  const Node& node_;
};

}  // namespace

Value SelectFirst(Builder& b, const RowFacts& facts, const Node& node) {
  const bool selects =
      node.Is("StridedSlice") || node.Is("Slice") ||
      (node.Is("GatherV2") && node.Attr<int64_t>("batch_dims") == 0);
  return selects && node.inputs[0].rank() > 0 &&
                 b.module().costs().SelectsFirst(node)
             ? Selection(b, facts, node).Bypass(node.inputs[0])
             : Value();
}

}  // namespace hoist
