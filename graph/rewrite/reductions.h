// What is needed to reduce over some of the items along an axis.

#ifndef HOIST_GRAPH_REWRITE_REDUCTIONS_H_
#define HOIST_GRAPH_REWRITE_REDUCTIONS_H_

#include <optional>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// The axes in input 1, counted from the front and in order. Null unless they
// are known, valid and distinct.
std::optional<std::vector<int64_t>> ReducedAxes(const Node& node);

// The number that nothing is below.
Value Lowest(Builder& b, DType dtype);

// The number that has no effect on the result of the reduction or scan `op`.
Value Neutral(Builder& b, std::string_view op, DType dtype);

// Items that tie for `best` share its gradient, and where it is `neutral`, the
// filler between them ties too. This leaves the value as it is, and gives the
// `items` what the filler took of all `places`.
Value WithFillersShare(Builder& b, Value best, Value neutral, Value items,
                       Value places);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_REDUCTIONS_H_
