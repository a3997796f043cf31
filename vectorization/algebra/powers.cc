#include <cmath>
#include <optional>

#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {

Value FoldExponent(Builder& b, const RowFacts&, const Node& node) {
  constexpr double kHighestPower = 64;
  const Node* lower = node.Is("Pow") ? MadeBy(node.inputs[1], "Sub") : nullptr;
  if (lower == nullptr || node.inputs[1].rank() != 0 ||
      ConstantNumber(lower->inputs[1]) != 1)
    return {};
  const double power = ConstantNumber(lower->inputs[0]).value_or(0);
  if (power < 2 || power > kHighestPower || power != std::floor(power))
    return {};
  return power == 2 ? b.Op("Identity", {node.inputs[0]})
                    : b.Op("Pow", {node.inputs[0], power - 1});
}

}  // namespace hoist
