// TensorFlow is slow along a short last axis, such as that of colours. These
// patterns give an op several neighbouring cells as one.

#ifndef HOIST_OPTIMIZER_PASSES_CLEANUP_SHORT_AXES_H_
#define HOIST_OPTIMIZER_PASSES_CLEANUP_SHORT_AXES_H_

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// For a binary op with an operand that is repeated for each cell.
Value WidenBroadcast(Builder& b, const Node& node);

// For a Sum or Mean over the cells.
Value WidenSum(Builder& b, const Node& node);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_CLEANUP_SHORT_AXES_H_
