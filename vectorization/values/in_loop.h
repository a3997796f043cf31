// The forms that only a leftover loop can use.

#ifndef HOIST_VECTORIZATION_VALUES_IN_LOOP_H_
#define HOIST_VECTORIZATION_VALUES_IN_LOOP_H_

#include <vector>

#include "hoist/vectorization/values/form.h"

namespace hoist {

// A tensor of one resource or variant for each row.
class Handles : public Held {
 public:
  using Held::Held;

  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows) {
    return {{type.dtype, type.shape.Batched(rows)}};
  }
  static bool CanCrossLoop(const TensorType&) { return true; }
};

// A value that exists only inside the loop.
class InLoop : public Held {
 public:
  static std::vector<TensorType> HeldTypes(const TensorType&, Dim) {
    return {TensorType()};
  }
  static bool CanCrossLoop(const TensorType&) { return false; }
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_IN_LOOP_H_
