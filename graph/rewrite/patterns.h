// Tidying the nodes that Hoist has generated. The user's own are never
// replaced.

#ifndef HOIST_GRAPH_REWRITE_PATTERNS_H_
#define HOIST_GRAPH_REWRITE_PATTERNS_H_

#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/replacements.h"

namespace hoist {

// One way to improve a node.
struct Pattern {
  static constexpr std::string_view kAnyOp = "*";

  std::string_view op;
  // Returns what is to replace the node's output, or null. It need not clean
  // up: what it has emitted is then removed, as it is if the builder fails.
  Value (*rewrite)(Builder&, const Node&);
};

// Sweeps each graph that has been rewritten. A transparent, stateless node with
// inputs and one output is replaced by the first of `patterns` that succeeds.
absl::StatusOr<bool> ApplyPatterns(Module& module,
                                   absl::Span<const Pattern> patterns);

// The same for one graph.
absl::StatusOr<bool> ApplyPatterns(Module& module, Graph& graph,
                                   absl::Span<const Pattern> patterns);

// Visits each generated node in topological order, with its inputs already
// redirected. Returns whether any was replaced.
absl::StatusOr<bool> Sweep(Module& module, Graph& graph,
                           absl::FunctionRef<void(Node&, Replacements&)> visit);

// Runs `pass` on each graph that has been rewritten. Returns whether any
// changed.
absl::StatusOr<bool> OnRewrittenGraphs(
    Module& module, absl::FunctionRef<absl::StatusOr<bool>(Graph&)> pass);

// Whether a rewrite may look through `node`.
bool IsTransparent(const Node& node);

// The node of `value`, if it is transparent and has that op.
const Node* MadeBy(Value value, std::string_view op);

// Removes the generated nodes that nothing needs.
bool PruneGenerated(Module& module, Graph& graph);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_PATTERNS_H_
