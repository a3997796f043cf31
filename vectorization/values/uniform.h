#ifndef HOIST_VECTORIZATION_VALUES_UNIFORM_H_
#define HOIST_VECTORIZATION_VALUES_UNIFORM_H_

#include <vector>

#include "hoist/vectorization/values/form.h"

namespace hoist {

// One value for all rows.
class Uniform : public Held {
 public:
  using Held::Held;

  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim) {
    return {type};
  }
  static bool CanCrossLoop(const TensorType&) { return true; }

  Uniform Take(Batch&, const TensorType&, Value) const { return *this; }
  Lifted Widen(Batch& batch, const TensorType& from, const TensorType& to,
               Form form) const;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_UNIFORM_H_
