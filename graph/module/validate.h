#ifndef HOIST_GRAPH_MODULE_VALIDATE_H_
#define HOIST_GRAPH_MODULE_VALIDATE_H_

#include "absl/status/status.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Whether the signature and attrs of `node` tell how many inputs and outputs it
// has.
bool HasKnownArity(const Node& node);

// Whether each input of `node` is known to be one tensor.
bool HasAllInputs(const Node& node);

// Checks that `node` has the attrs of its op, and that its functions exist.
absl::Status ValidateAttrs(Module& module, const Node& node);

// Checks that `value` has `dtype`. If its dtype was unknown, it now has that
// one.
absl::Status ExpectDType(Value value, DType dtype);

// Checks the number and dtypes of the inputs of `node`.
absl::Status ValidateInputs(const Node& node);

// Checks the inputs of every node, and that there is no cycle. An error names
// the node and its function.
absl::Status Validate(const Graph& graph);

}  // namespace hoist

#endif  // HOIST_GRAPH_MODULE_VALIDATE_H_
