// Copies of nodes and functions, with types that are inferred anew.

#ifndef HOIST_GRAPH_ANALYSIS_SPECIALIZE_H_
#define HOIST_GRAPH_ANALYSIS_SPECIALIZE_H_

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Adds a copy of `source` with other inputs and no control inputs, and infers
// its types anew.
Node* CopyNode(Module& module, Graph& graph, const Node& source,
               absl::Span<const Value> inputs);

struct Inlined {
  std::vector<Value> results;
  // What has to run for the call to have finished.
  std::vector<Node*> control_outputs;
};

// Copies the nodes of `function` into `graph`, with `scope` before their names.
absl::StatusOr<Inlined> CopyBody(Module& module, Graph& graph,
                                 const Graph& function,
                                 absl::Span<const Value> arguments,
                                 std::string_view scope);

// A copy of `function` whose types are inferred from those of its arguments.
absl::StatusOr<Graph> Specialize(Module& module, const Graph& function,
                                 absl::Span<const TensorType> arguments);

// The same, with calls to small functions replaced by their bodies, and without
// the nodes that TensorFlow would not run.
absl::StatusOr<Graph> SpecializeAndFlatten(
    Module& module, const Graph& function,
    absl::Span<const TensorType> arguments);

// The same for each branch of an If or a Case. None if one is malformed.
std::vector<Graph> SpecializeBranches(Module& module, const Node& node);

// The same for the "cond" or the "body" of a While, in any iteration.
absl::StatusOr<Graph> SpecializeCallee(Module& module, const Node& loop,
                                       std::string_view attr);

// The position of the parameter that `value` is a copy of, in a function that
// was itself copied; or -1.
int ParameterOf(Value value);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_SPECIALIZE_H_
