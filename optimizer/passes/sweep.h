// The loop that the clean-up passes share.

#ifndef HOIST_OPTIMIZER_PASSES_SWEEP_H_
#define HOIST_OPTIMIZER_PASSES_SWEEP_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hoist/graph/builder.h"
#include "hoist/graph/module.h"

namespace hoist {

// Returns what is to replace the node, or null. For a node with several
// outputs, that is any output of a node that has the same ones.
using Rewrite = absl::FunctionRef<Value(Builder&, Node&)>;

// Offers each generated node to `rewrite` in topological order, with its inputs
// already replaced. The user's own nodes are never replaced.
absl::StatusOr<bool> Sweep(Module& module, Graph& graph, Rewrite rewrite);

// Runs `pass` on each graph that has been rewritten. Returns whether any
// changed.
absl::StatusOr<bool> OnRewrittenGraphs(
    Module& module, absl::FunctionRef<absl::StatusOr<bool>(Graph&)> pass);

// Sweeps each such graph, and offers `rewrite` only the transparent, stateless
// nodes that have inputs and one output.
absl::StatusOr<bool> RewriteNodes(Module& module, Rewrite rewrite);

// Removes the generated nodes that nothing needs.
bool PruneGenerated(Module& module, Graph& graph);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_SWEEP_H_
