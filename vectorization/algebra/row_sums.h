// Sums over the rows of a map, of values that no row need build.

#ifndef HOIST_VECTORIZATION_ALGEBRA_ROW_SUMS_H_
#define HOIST_VECTORIZATION_ALGEBRA_ROW_SUMS_H_

#include <functional>
#include <vector>

#include "absl/types/span.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

struct RowSum {
  // What each row has to return.
  std::vector<Value> items;
  // Makes the sum from the stack of each of those.
  std::function<Value(Builder&, absl::Span<const Value>)> total;
  // Whether the items are factors of the value, and not itself.
  bool is_factored = false;
};

// For the value `x` of a body. Its factors are used where they are smaller; and
// those of a convolution also unless the stack of `x` `is_built` as things are.
RowSum SumOverRows(Builder& b, Value x, bool is_built);

// From [rows, n, ...] to [rows * n, ...].
Value JoinRows(Builder& b, Value stack);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_ROW_SUMS_H_
