#ifndef HOIST_GRAPH_TARGET_KERNEL_LIMITS_H_
#define HOIST_GRAPH_TARGET_KERNEL_LIMITS_H_

#include "absl/status/status.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// Fails if TensorFlow's CPU kernels do not cover the dtypes of `node`, or its
// ranks as far as they are known. One more axis can take a node past a limit.
absl::Status CheckKernelLimits(const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_KERNEL_LIMITS_H_
