// Putting the body of a function into a graph, and a graph into the library.

#ifndef HOIST_GRAPH_REWRITE_INLINER_H_
#define HOIST_GRAPH_REWRITE_INLINER_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// Adds a Const of the elements of `type`, which are all known.
Value KnownConstant(Builder& b, const TensorType& type);

// Copies `function` into the builder's graph, under the builder's scope. If
// `arguments` do not fit, the builder fails and the results are null.
Inlined Inline(Builder& b, const Graph& function,
               absl::Span<const Value> arguments);

// Makes a control output of every node that must run.
void MarkControlOutputs(Module& module, Graph& function);
// Does so, and prunes what is not needed.
void FinishFunction(Module& module, Graph& function);

// Adds it under its own name or else a similar one, which it returns.
FunctionRef AddFunction(Module& module, Graph function);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_INLINER_H_
