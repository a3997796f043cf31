// Copying nodes and function bodies from one graph into another.

#ifndef HOIST_GRAPH_INLINER_H_
#define HOIST_GRAPH_INLINER_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/builder.h"
#include "hoist/graph/module.h"

namespace hoist {

// Adds a copy of `source` with other inputs and no control inputs, and infers
// its types anew.
Node* CopyNode(Module& module, Graph& graph, const Node& source,
               absl::Span<const Value> inputs);

// Adds an Identity of `value`, or a NoOp, that waits for `controls`.
Value AddIdentity(Module& module, Graph& graph, std::string name, Value value,
                  std::vector<Node*> controls = {});
Node* AddNoOp(Module& module, Graph& graph, std::string name,
              std::vector<Node*> controls);

// Adds a Const of the elements of `type`, which are all known.
Value KnownConstant(Builder& b, const TensorType& type);

struct Inlined {
  std::vector<Value> results;
  // What has to run for the call to have finished.
  std::vector<Node*> control_outputs;
};

// Copies `function` into the builder's graph, under the builder's scope. If
// `arguments` do not fit, the builder fails and the results are null.
Inlined Inline(Builder& b, const Graph& function,
               absl::Span<const Value> arguments);

// A copy of `function` whose types are inferred from those of its arguments.
absl::StatusOr<Graph> Specialize(Module& module, const Graph& function,
                                 absl::Span<const TensorType> arguments);

// The same, with calls to small functions replaced by their bodies, and without
// the nodes that TensorFlow would not run.
absl::StatusOr<Graph> SpecializeAndFlatten(
    Module& module, const Graph& function,
    absl::Span<const TensorType> arguments);

// Makes a control output of every node that must run.
void MarkControlOutputs(Module& module, Graph& function);
// Does so, and prunes what is not needed.
void FinishFunction(Module& module, Graph& function);

}  // namespace hoist

#endif  // HOIST_GRAPH_INLINER_H_
