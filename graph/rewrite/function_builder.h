// Building functions, and the nodes that call them.
//
// The nodes have the form that TensorFlow's own gradients expect.

#ifndef HOIST_GRAPH_REWRITE_FUNCTION_BUILDER_H_
#define HOIST_GRAPH_REWRITE_FUNCTION_BUILDER_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

using Values = std::vector<Value>;

// Emits the body of a function. It may use its parameters, and no value from
// the graph around it.
using BodyBuilder =
    absl::FunctionRef<Values(Builder&, const Values& parameters)>;

// Adds a function to the module. If `body` fails, so does `b`.
FunctionRef BuildFunction(Builder& b, const std::string& name,
                          absl::Span<const TensorType> parameters,
                          BodyBuilder body);

// Each of these returns the outputs of the node that it adds; if `b` has
// failed, none. `name` is the stem of the functions' names.

Values BuildCall(Builder& b, const FunctionRef& function,
                 const Values& arguments);

// The node takes only the arguments that a branch uses.
Values BuildIf(Builder& b, const std::string& name, Value predicate,
               const Values& arguments, BodyBuilder then_branch,
               BodyBuilder else_branch);

// An index out of range runs the last branch.
Values BuildCase(
    Builder& b, const std::string& name, Value index, const Values& arguments,
    int branches,
    absl::FunctionRef<Values(int branch, Builder&, const Values&)> body);

// `types` must hold for the carries in every iteration.
Values BuildWhile(Builder& b, const std::string& name, const Values& initial,
                  absl::Span<const TensorType> types,
                  absl::FunctionRef<Value(Builder&, const Values&)> condition,
                  BodyBuilder body);

// Whether BuildWhile() has made `loop`, in this run or an earlier one. That
// also seems so of a loop that was traced for XLA.
bool IsBuilt(const Node& loop);
// Makes it count as the user's.
void Disown(Node& loop);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_FUNCTION_BUILDER_H_
