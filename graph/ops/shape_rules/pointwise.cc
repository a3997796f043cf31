// Elementwise ops, and the integer arithmetic that shapes are computed with.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// An operand of a broadcast is followed if it is one number or has the result's
// shape.
template <typename Compute>
void FollowElements(ShapeContext& c, Compute compute) {
  Broadcasting(c);
  const Shape& shape = c.node().types[0].shape;
  const int64_t count = shape.NumElements().value();
  if (count < 0 || count > kMaxKnownElements ||
      (!c.Type(0).elements && !c.Type(1).elements))
    return;
  Dims elements(count);
  for (int i = 0; i < count; ++i) {
    elements[i] = compute([&](int input) {
      const Dim size = c.In(input).NumElements();
      return size == 1       ? c.Element(input)
             : size == count ? c.Element(input, i)
                             : Dim();
    });
  }
  c.SetElements(std::move(elements));
}

template <Dim (*kCompute)(Dim, Dim)>
void Binary(ShapeContext& c) {
  FollowElements(c,
                 [](auto operand) { return kCompute(operand(0), operand(1)); });
}

Dim Sum(Dim a, Dim b) { return a + b; }
Dim Difference(Dim a, Dim b) { return a - b; }
Dim Product(Dim a, Dim b) { return a * b; }

Dim FloorMod(Dim a, Dim b) {
  if (!a.known() || b.value() <= 0) return {};
  const int64_t rest = a.value() % b.value();
  return rest < 0 ? rest + b.value() : rest;
}

Dim FloorDiv(Dim a, Dim b) { return b == 1 ? a : (a - FloorMod(a, b)) / b; }

Dim Less(Dim a, Dim b) {
  if (a.known() && b.known()) return a.value() < b.value() ? 1 : 0;
  // Symbols are never negative.
  if (a.SameAs(b) || (a.is_symbol() && b.known() && b.value() <= 0)) return 0;
  return b.is_symbol() && a.known() && a.value() < 0 ? 1 : Dim();
}

Dim Not(Dim a) { return a.known() ? Dim(a == 0 ? 1 : 0) : Dim(); }
Dim Greater(Dim a, Dim b) { return Less(b, a); }
Dim LessEqual(Dim a, Dim b) { return Not(Less(b, a)); }
Dim GreaterEqual(Dim a, Dim b) { return Not(Less(a, b)); }
Dim Equal(Dim a, Dim b) {
  return a.SameAs(b) ? 1 : a.known() && b.known() ? 0 : Dim();
}
Dim NotEqual(Dim a, Dim b) { return Not(Equal(a, b)); }
Dim And(Dim a, Dim b) { return a * b; }
Dim Or(Dim a, Dim b) { return Not(Not(a) * Not(b)); }
Dim Maximum(Dim a, Dim b) {
  return Less(a, b) == 0 ? a : Less(b, a) == 0 ? b : Dim();
}
Dim Minimum(Dim a, Dim b) {
  return Less(a, b) == 0 ? b : Less(b, a) == 0 ? a : Dim();
}

// Without `incompatible_shape_error`, shapes that do not broadcast give a
// scalar.
template <Dim (*kCompute)(Dim, Dim)>
void Comparison(ShapeContext& c) {
  if (c.Attr<bool>("incompatible_shape_error") ||
      AlwaysBroadcast(c.In(0), c.In(1)))
    Binary<kCompute>(c);
}

void SelectV2(ShapeContext& c) {
  FollowElements(c, [](auto operand) {
    return operand(0).known() ? operand(operand(0) == 0 ? 2 : 1)
                              : Join(operand(1), operand(2));
  });
}

void Cast(ShapeContext& c) {
  c.Set(c.In(0));
  if (!c.Type(0).elements) return;
  Dims elements = *c.Type(0).elements;
  if (c.Attr<DType>("DstT") == DType::kBool) {
    for (Dim& element : elements) element = Not(Not(element));
  }
  c.SetElements(std::move(elements));
}

void Identity(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.SetType(i, c.Type(i));
}

void Forward(ShapeContext& c) {
  for (int i = 0; i < c.num_outputs(); ++i) c.SetType(i, c.Type(0));
}

void EnsureShape(ShapeContext& c) {
  TensorType type = c.Type(0);
  type.shape = Merge(type.shape, c.Attr<Shape>("shape"));
  c.SetType(0, std::move(type));
}

// What comes back in a loop has not been inferred yet.
void MergeBranches(ShapeContext& c) {
  Shape shape = c.In(0);
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.node().inputs[i].node()->op->name.ends_with("NextIteration")) return;
    shape = Join(shape, c.In(i));
  }
  c.Set(shape);
}

}  // namespace

void AddPointwiseRules(ShapeRules& rules) {
  rules.Add({"Add", "AddV2"}, Binary<Sum>);
  rules.Add("Sub", Binary<Difference>);
  rules.Add("Mul", Binary<Product>);
  rules.Add("FloorDiv", Binary<FloorDiv>);
  rules.Add("FloorMod", Binary<FloorMod>);
  rules.Add("Maximum", Binary<Maximum>);
  rules.Add("Minimum", Binary<Minimum>);
  rules.Add("Less", Binary<Less>);
  rules.Add("LessEqual", Binary<LessEqual>);
  rules.Add("Greater", Binary<Greater>);
  rules.Add("GreaterEqual", Binary<GreaterEqual>);
  rules.Add("Equal", Comparison<Equal>);
  rules.Add("NotEqual", Comparison<NotEqual>);
  rules.Add("LogicalAnd", Binary<And>);
  rules.Add("LogicalOr", Binary<Or>);
  rules.Add("SelectV2", SelectV2);
  rules.Add("Select", [](ShapeContext& c) { c.Set(Merge(c.In(1), c.In(2))); });
  rules.Add({"Betainc", "StringJoin", "Substr"}, Broadcasting);
  rules.Add("AccumulateNV2", SameShape);
  rules.Add("Cast", Cast);
  rules.Add({"Identity", "IdentityN", "_EagerConst"}, Identity);
  rules.Add({"Enter", "Switch"}, Forward);
  rules.Add("Merge", MergeBranches);
  rules.Add("EnsureShape", EnsureShape);
}

}  // namespace hoist
