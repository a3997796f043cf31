// How values enter and leave the leftover loop. A tensor whose size differs by
// row crosses as its shape and a variant that wraps its elements.

#ifndef HOIST_VECTORIZATION_ENGINE_CROSSING_H_
#define HOIST_VECTORIZATION_ENGINE_CROSSING_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/values/batch.h"

namespace hoist {

// One result of the loop.
struct LoopExit {
  enum class Kind : uint8_t { kWhole, kShape, kCells };

  // Computes it from the loop's own copy of `value`.
  Value Result(Builder& b, Value inside) const;

  Value value;
  Kind kind;
  // It gets its input once there is a loop.
  Node* stand_in;
  // For cells, how many leading axes lie flat.
  int axes = 0;
};

// What stands outside the loop for `value`, which has `shape` in all rows if
// that is given. Adds to `exits` what it needs from the loop.
Lifted LeaveLoop(Batch batch, const SizeTable& sizes, Value value,
                 const std::optional<Shape>& shape,
                 std::vector<LoopExit>& exits);

// What stands inside the loop for a tensor that is padded or packed. `row_of`
// makes a parameter for one row of a batched tensor.
Value EnterLoop(Builder& outside, Builder& inside, const Lifted& lifted,
                const TensorType& type, absl::FunctionRef<Value(Value)> row_of);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_CROSSING_H_
