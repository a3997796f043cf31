#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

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
  rules.Add({"All", "Prod"}, ReduceByProduct);
  rules.Add({"TopK", "TopKV2"}, TopK);
  rules.Add("NthElement", NthElement);
  rules.Add({"LowerBound", "UpperBound"}, Search);
  rules.Add("LinSpace", LinSpace);
}

}  // namespace hoist
