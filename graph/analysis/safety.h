// What the traits of an op mean for one node, given its operands.

#ifndef HOIST_GRAPH_ANALYSIS_SAFETY_H_
#define HOIST_GRAPH_ANALYSIS_SAFETY_H_

#include <optional>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {

// Whether its shapes and constant operands are certain to suit its op.
bool ShapesSuit(const Node& node);

// Whether some value of that input makes the node fail.
bool IsSensitive(const Node& node, int input);

Smoothness SmoothnessOf(const Node& node);

// Its value, if it is one number and a constant.
std::optional<double> ConstantNumber(Value value);
// Whether it is one number, and neither infinite nor NaN.
bool IsFiniteConstant(Value value);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_SAFETY_H_
