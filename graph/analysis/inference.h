// Finds what can be known of shapes, small integer tensors and handles.
//
// Inference never fails: of a node that makes no sense it knows nothing. What
// it finds holds whenever the node runs without an error.

#ifndef HOIST_GRAPH_ANALYSIS_INFERENCE_H_
#define HOIST_GRAPH_ANALYSIS_INFERENCE_H_

#include <vector>

#include "absl/types/span.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// Gives each unknown size of `type` a new symbol.
void NameUnknowns(Module& module, TensorType& type);

// Infers the output types of `node` from its inputs', and names the unknowns.
void InferNode(Module& module, Node& node);

// Infers all of `graph`. Parameters have the shapes that they declare.
void InferTypes(Module& module, Graph& graph);

// The types that `function` returns for `arguments`; empty if it cannot tell.
std::vector<TensorType> InferCall(Module& module, const FunctionRef& function,
                                  absl::Span<const TensorType> arguments);

// The types that the carries of a While have in every iteration.
std::vector<TensorType> InferCarries(Module& module, const Node& loop);

// What a parameter of an imported function says of itself.
TensorType DeclaredType(Value parameter);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_INFERENCE_H_
