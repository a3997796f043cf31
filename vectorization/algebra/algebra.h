#ifndef HOIST_VECTORIZATION_ALGEBRA_ALGEBRA_H_
#define HOIST_VECTORIZATION_ALGEBRA_ALGEBRA_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Returns whether it has changed `body`, whose nodes are then out of order.
// They must have their types and be in order, and none may have a side effect
// or an opaque gradient. `varies` says of each parameter whether rows differ in
// it.
absl::StatusOr<bool> AvoidIntermediates(Module& module, Graph& body,
                                        const std::vector<bool>& varies,
                                        Dim rows);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_ALGEBRA_H_
