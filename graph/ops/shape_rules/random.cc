#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

void DrawForEachParameter(ShapeContext& c) {
  const Shape draws = c.ShapeFrom(0);
  if (draws.has_rank() && c.In(1).has_rank())
    c.Set(Concatenate({draws.dims(), c.In(1).dims()}));
}

void Multinomial(ShapeContext& c) { c.Set(Dims{c.In(0).dim(0), c.Element(1)}); }

void KeyAndCounter(ShapeContext& c) {
  c.Set(0, Shape::Vector(1));
  c.Set(1, Shape::Vector(2));
  c.Set(2, Shape::Scalar());
}

}  // namespace

void AddRandomRules(ShapeRules& rules) {
  rules.Add({"RandomGamma", "RandomPoisson", "RandomPoissonV2"},
            DrawForEachParameter);
  rules.Add({"Multinomial", "StatelessMultinomial"}, Multinomial);
  rules.Add({"StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg"},
            KeyAndCounter);
}

}  // namespace hoist
