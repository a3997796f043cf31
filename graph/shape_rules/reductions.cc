#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "hoist/graph/shape_rules/rules.h"

namespace hoist {
namespace {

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

// Also follows a reduction of a whole vector that multiplies, as And does.
void ReduceByProduct(ShapeContext& c) {
  Reduce(c);
  if (c.In(0).rank() != 1 || !c.Type(0).elements || c.In(1).NumElements() != 1)
    return;
  Dim product = 1;
  for (const Dim element : *c.Type(0).elements) product = product * element;
  c.SetElements({product});
}

// The first input, with `size` for its last axis.
Shape WithLastAxis(const ShapeContext& c, Dim size) {
  if (c.In(0).rank() < 1) return {};
  return Shape(Concatenate({Subrange(c.In(0).dims(), 0, -1), {size}}));
}

void TopK(ShapeContext& c) {
  c.SetAll(WithLastAxis(
      c, c.num_inputs() > 1 ? c.Element(1) : c.Attr<int64_t>("k")));
}

void NthElement(ShapeContext& c) {
  if (c.In(0).rank() >= 1) c.Set(Subrange(c.In(0).dims(), 0, -1));
}

void Search(ShapeContext& c) { c.Set(c.In(1)); }

void LinSpace(ShapeContext& c) { c.Set(Shape::Vector(c.Element(2))); }

}  // namespace

void AddReductionRules(ShapeRules& rules) {
  rules.Add(
      {"Any", "ArgMax", "ArgMin", "EuclideanNorm", "Max", "Mean", "Min", "Sum"},
      Reduce);
  rules.Add({"All", "Prod"}, ReduceByProduct);
  rules.Add({"Cumprod", "Cumsum", "CumulativeLogsumexp"}, LikeFirstInput);
  rules.Add({"TopK", "TopKV2"}, TopK);
  rules.Add("NthElement", NthElement);
  rules.Add({"LowerBound", "UpperBound"}, Search);
  rules.Add("LinSpace", LinSpace);
}

}  // namespace hoist
