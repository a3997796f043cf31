// Ops that make tensors from attrs, or from sizes.

#include <cstdint>
#include <optional>
#include <utility>

#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

void Const(ShapeContext& c) {
  if (const AttrValue* value = c.node().attrs.Find("value"))
    c.SetType(0, TypeOfTensor(*value));
}

void FromShapeAttr(ShapeContext& c) { c.Set(c.Attr<Shape>("shape")); }

void Placeholder(ShapeContext& c) {
  // Until this version of the format, "no dimensions" meant "unknown".
  constexpr int kLastWithoutScalars = 21;
  if (c.Attr<Shape>("shape").rank() != 0 || c.producer() > kLastWithoutScalars)
    FromShapeAttr(c);
}

void FromShapesAttr(ShapeContext& c) {
  const auto shapes = c.Attr<std::vector<Shape>>("output_shapes");
  for (int i = 0; i < shapes.size(); ++i) c.Set(i, shapes[i]);
}

void ShapeOf(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Shape& shape = c.In(i);
    TensorType type{c.node().types[i].dtype, Shape::Vector(shape.rank())};
    SetElements(type, shape.dims());
    c.SetType(i, std::move(type));
  }
}

void Size(ShapeContext& c) {
  c.Set(Shape::Scalar());
  c.SetElements({c.In(0).NumElements()});
}

void Rank(ShapeContext& c) {
  c.Set(Shape::Scalar());
  if (c.In(0).has_rank()) c.SetElements({c.In(0).rank()});
}

void Fill(ShapeContext& c) {
  const Shape shape = c.ShapeFrom(0);
  c.Set(shape);
  const int64_t count = shape.NumElements().value();
  if (count >= 0 && count <= kMaxKnownElements)
    c.SetElements(Dims(count, c.Element(1)));
}

void Range(ShapeContext& c) {
  const Dim start = c.Element(0);
  const Dim span = c.Element(1) - start;
  const Dim delta = c.Element(2);
  const Dim rounding = delta.value() > 0 ? -1 : 1;
  const Dim count = delta == 1 ? span : (span + delta + rounding) / delta;
  // A range that runs the wrong way is an error, and must not become a
  // constant.
  const bool backwards =
      span.known() && span != 0 && (span.value() < 0) != (delta.value() < 0);
  c.Set(Shape::Vector(backwards ? Dim() : count));
  if (backwards || count.value() < 0 || count.value() > kMaxKnownElements)
    return;
  Dims elements(count.value());
  for (int i = 0; i < elements.size(); ++i) elements[i] = start + delta * i;
  c.SetElements(std::move(elements));
}

void BroadcastArgs(ShapeContext& c) {
  const Shape a = c.ShapeFrom(0);
  const Shape b = c.ShapeFrom(1);
  if (!a.has_rank() || !b.has_rank()) return c.Set(Shape::OfRank(1));
  const Shape shape = Broadcast(a, b);
  c.Set(Shape::Vector(shape.rank()));
  if (AlwaysBroadcast(a, b)) c.SetElements(shape.dims());
}

// The axes along which each operand was repeated, or has size 1.
void BroadcastGradientArgs(ShapeContext& c) {
  c.SetAll(Shape::OfRank(1));
  const Shape shapes[] = {c.ShapeFrom(0), c.ShapeFrom(1)};
  const bool same = shapes[0].has_rank() && shapes[0].SameAs(shapes[1]);
  if (!same && !(shapes[0].IsFullyKnown() && shapes[1].IsFullyKnown() &&
                 AlwaysBroadcast(shapes[0], shapes[1])))
    return;
  const int rank = std::max(shapes[0].rank(), shapes[1].rank());
  for (int i = 0; i < 2; ++i) {
    Dims axes;
    for (int axis = 0; axis < rank && !same; ++axis) {
      if (!shapes[i].Axis(axis - rank) || shapes[i].dim(axis - rank) == 1)
        axes.push_back(axis);
    }
    TensorType type{c.Type(0).dtype, Shape::Vector(std::ssize(axes))};
    SetElements(type, std::move(axes));
    c.SetType(i, std::move(type));
  }
}

void OneHot(ShapeContext& c) {
  if (!c.In(0).has_rank()) return;
  const std::optional<int> axis =
      Shape::OfRank(c.In(0).rank() + 1).Axis(c.Attr<int64_t>("axis"));
  if (!axis) return;
  Dims dims = c.In(0).dims();
  dims.insert(dims.begin() + *axis, c.Element(1));
  c.Set(std::move(dims));
}

}  // namespace

void AddSourceRules(ShapeRules& rules) {
  rules.Add("Const", Const);
  rules.Add("Placeholder", Placeholder);
  rules.Add({"PlaceholderV2", "PlaceholderWithDefault"}, FromShapeAttr);
  rules.Add("VariableV2", Placeholder);
  rules.Add({"IteratorGetNext", "IteratorGetNextSync"}, FromShapesAttr);
  rules.Add({"Shape", "ShapeN"}, ShapeOf);
  rules.Add("Size", Size);
  rules.Add("Rank", Rank);
  rules.Add("Fill", Fill);
  rules.Add("Range", Range);
  rules.Add("BroadcastArgs", BroadcastArgs);
  rules.Add("BroadcastGradientArgs", BroadcastGradientArgs);
  rules.Add("OneHot", OneHot);
}

}  // namespace hoist
