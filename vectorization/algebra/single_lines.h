// Each row of a Jacobian starts from a one-hot. If the function works on a
// batch of its own, all but one line of that are then zero, all the way back.

#ifndef HOIST_VECTORIZATION_ALGEBRA_SINGLE_LINES_H_
#define HOIST_VECTORIZATION_ALGEBRA_SINGLE_LINES_H_

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Computes only that line, from each OneHot that has the attr
// `_hoist_cotangent`. The others are zero even where they would have met an
// infinity. Returns whether it has changed `body`, whose nodes are then out of
// order.
absl::StatusOr<bool> FollowSingleLines(Module& module, Graph& body);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_SINGLE_LINES_H_
