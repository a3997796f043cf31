// The rules that an op gets from its traits.

#include <algorithm>
#include <cstdint>
#include <utility>

#include "hoist/graph/ops/shape_rules/rules.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {

void Broadcasting(ShapeContext& c) {
  Shape shape = c.In(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = Broadcast(shape, c.In(i));
  c.Set(std::move(shape));
}

void SameShape(ShapeContext& c) {
  Shape shape = c.In(0);
  for (int i = 1; i < c.num_inputs(); ++i) shape = Merge(shape, c.In(i));
  c.Set(std::move(shape));
}

void Reduce(ShapeContext& c) {
  const Shape& shape = c.In(0);
  const bool keep_dims = c.Attr<bool>("keep_dims");
  const auto axes = c.Ints(1);
  if (!shape.has_rank()) return;
  if (!axes) {
    const int64_t count = c.In(1).NumElements().value();
    if (keep_dims || count >= 0)
      c.Set(Shape::OfRank(shape.rank() - (keep_dims ? 0 : count)));
    return;
  }
  if (!std::ranges::all_of(
          *axes, [&](int64_t axis) { return shape.Axis(axis).has_value(); }))
    return;
  Dims dims;
  for (int i = 0; i < shape.rank(); ++i) {
    const bool reduced = std::ranges::any_of(
        *axes, [&](int64_t axis) { return shape.Axis(axis) == i; });
    if (!reduced || keep_dims) dims.push_back(reduced ? 1 : shape.dim(i));
  }
  c.Set(std::move(dims));
}

void LikeFirstInput(ShapeContext& c) { c.SetAll(c.In(0)); }

void ScalarOutputs(ShapeContext& c) { c.SetAll(Shape::Scalar()); }

void FromShapeInput(ShapeContext& c) { c.Set(c.ShapeFrom(0)); }

ShapeRule RuleOf(Layout layout) {
  switch (layout) {
    case Layout::kUnary:
    case Layout::kSameShape:
      return SameShape;
    case Layout::kBroadcasting:
      return Broadcasting;
    case Layout::kLikeInput:
      return LikeFirstInput;
    case Layout::kReduction:
      return Reduce;
    case Layout::kFromShape:
      return FromShapeInput;
    case Layout::kScalar:
      return ScalarOutputs;
    case Layout::kUnknown:
      break;
  }
  return nullptr;
}

}  // namespace hoist
