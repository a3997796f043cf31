// What the converters of nodes that call functions share.

#ifndef HOIST_CONVERTERS_CONTROL_FLOW_CALLEE_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_CALLEE_H_

#include <vector>

#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// CalleesOf() the node. Fails if there are fewer than its op needs.
absl::StatusOr<std::vector<FunctionRef>> NamedFunctions(Lifting& c);

// Batches each of those functions.
absl::StatusOr<Callees> BatchCallees(Lifting& c, const BatchRequest& request);

// Records that the emitted nodes run `callees`, and take on their risks. Fails
// if that is no better than leaving the whole node in a loop.
absl::Status UseCallees(Lifting& c, const Callees& callees);

// Whether the function's result is just its parameter.
bool Forwards(const BatchedFunction& function, int parameter, int result);

// Whether a condition of that type and form can be true for only some rows.
bool DiffersByRow(const TensorType& type, Form form);

// What If and While make of a condition: a scalar is true unless it is zero or
// an empty string, and anything else unless it has no elements. The result is a
// bool for each row if DiffersByRow(), and otherwise one bool.
Value Truth(Builder& b, const Lifted& condition, const TensorType& type);

// The sizes that can be read from `values`, which have `types`.
SizeTable SizesOf(absl::Span<const TensorType> types,
                  absl::Span<const Lifted> values);

// Whether values of `type` from different rows or iterations can share a
// tensor.
bool HasOneShape(const SizeTable& sizes, const TensorType& type);

// Whether it is a tensor for which that fails, but padding can serve.
bool CanBeBoxed(const SizeTable& sizes, const TensorType& type);

template <typename T>
void Append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_CALLEE_H_
