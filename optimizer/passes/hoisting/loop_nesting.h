// The limit on loops inside of loops.

#ifndef HOIST_OPTIMIZER_PASSES_HOISTING_LOOP_NESTING_H_
#define HOIST_OPTIMIZER_PASSES_HOISTING_LOOP_NESTING_H_

#include "absl/status/status.h"
#include "hoist/graph/module/module.h"

namespace hoist {

bool IsLoop(const Node& node);

// Each map is batched again for every map around it, so the work grows steeply
// with depth. Fails if loops are nested more deeply than any program needs.
absl::Status CheckLoopNesting(Module& module);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_HOISTING_LOOP_NESTING_H_
