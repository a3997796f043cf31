// Looking through the nodes that only give a tensor another shape.

#ifndef HOIST_GRAPH_REWRITE_RESHAPES_H_
#define HOIST_GRAPH_REWRITE_RESHAPES_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/shape.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// Whether `node` is transparent, and certain to give the elements of its first
// input in order.
bool IsReshape(const Node& node);

// What `value` is a reshape of, or else itself.
Value BeforeReshape(Value value);

// `shape` as a constant, which may have one -1.
std::optional<std::vector<int64_t>> AsPattern(const Shape& shape);

// `x` in `shape`, which has as many elements. Fails if it has no pattern.
Value ReshapeTo(Builder& b, Value x, const Shape& shape);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_RESHAPES_H_
