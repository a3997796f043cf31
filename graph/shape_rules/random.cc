#include "hoist/graph/shape_rules/rules.h"

namespace hoist {
namespace {

void FromShapeInput(ShapeContext& c) { c.Set(c.ShapeFrom(0)); }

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
  rules.Add(
      {"ParameterizedTruncatedNormal", "StatelessParameterizedTruncatedNormal",
       "StatelessRandomBinomial", "StatelessRandomGammaV2",
       "StatelessRandomGammaV3", "StatelessRandomNormal",
       "StatelessRandomNormalV2", "StatelessRandomPoisson",
       "StatelessRandomUniform", "StatelessRandomUniformFullInt",
       "StatelessRandomUniformFullIntV2", "StatelessRandomUniformInt",
       "StatelessRandomUniformIntV2", "StatelessRandomUniformV2",
       "StatelessTruncatedNormal", "StatelessTruncatedNormalV2"},
      FromShapeInput);
  rules.Add({"RandomGamma", "RandomPoisson", "RandomPoissonV2"},
            DrawForEachParameter);
  rules.Add({"Multinomial", "StatelessMultinomial"}, Multinomial);
  rules.Add({"RandomShuffle", "StatelessShuffle"}, LikeFirstInput);
  rules.Add({"StatelessRandomGetKeyCounter", "StatelessRandomGetKeyCounterAlg"},
            KeyAndCounter);
  rules.Add("StatelessRandomGetAlg", ScalarOutputs);
}

}  // namespace hoist
