// Tensors that are wrapped in variants, which is how a loop hands on rows of
// different lengths.

#ifndef HOIST_VECTORIZATION_VALUES_JOINED_H_
#define HOIST_VECTORIZATION_VALUES_JOINED_H_

#include <vector>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/form.h"

namespace hoist {

// Such a variant, held as the tensors of all rows end to end along axis 0. It
// can only be the result of a map.
class Joined : public Held {
 public:
  using Held::Held;

  static std::vector<TensorType> HeldTypes(const TensorType&, Dim) {
    return {TensorType()};
  }
  static bool CanCrossLoop(const TensorType&) { return false; }
};

// For one row: a scalar that holds `tensor`, and the way back.
Value Wrap(Builder& b, Value tensor);
Value Unwrap(Builder& b, Value variant, const TensorType& type);

// What `value` wraps, or null if it is not known to wrap anything.
Value WrappedBy(Value value);

// A Slice that takes one row of a ragged or sparse tensor from the items of
// all. Each row's items follow those of the row before. That holds only for the
// rows of the map itself, so a copy in a loop must be unmarked.
Value RowOfRagged(Builder& b, Value items, Value first, Value count);
bool IsRowOfRagged(const Node& node);
void UnmarkRowOfRagged(Node& node);
// The items of all those rows, from their batched `first` and `count`.
Value ItemsOfRagged(Builder& b, Value items, Value first, Value count);

// A vector of such scalars from the `items` of all rows, and the way back.
// `type` is that of one row.
Value WrapRows(Builder& b, Value items, Value lengths);
Value UnwrapRows(Builder& b, Value variants, const TensorType& type);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_JOINED_H_
