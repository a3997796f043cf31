#ifndef HOIST_VECTORIZATION_ALGEBRA_OPTIONALS_H_
#define HOIST_VECTORIZATION_ALGEBRA_OPTIONALS_H_

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// The branches of an If save what their gradients need in optionals, and share
// those although the shapes differ. This gives each branch its own, so that one
// tensor can hold those of all rows. Returns whether it has changed `body`,
// whose types are then stale.
absl::StatusOr<bool> SeparateOptionals(Module& module, Graph& body);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_OPTIONALS_H_
