#ifndef HOIST_VECTORIZATION_VALUES_BATCHED_H_
#define HOIST_VECTORIZATION_VALUES_BATCHED_H_

#include <vector>

#include "hoist/vectorization/values/form.h"

namespace hoist {

// A tensor with the rows along axis 0, or one list of such tensors.
class Batched : public Held {
 public:
  using Held::Held;

  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows);
  static bool CanCrossLoop(const TensorType& type) {
    return !IsHandle(type.dtype);
  }
  static Batched Zeros(Batch& batch, const TensorType& type);
  static Batched Stitch(Batch& batch, const std::vector<Value>& indices,
                        const std::vector<Batched>& parts);

  Batched Take(Batch& batch, const TensorType& type, Value indices) const;
  Batched Put(Batch& batch, Value indices, const Batched& part) const;
  // Only a list has a wider form.
  Lifted Widen(Batch& batch, const TensorType& from, const TensorType& to,
               Form form) const;

 private:
  // The items of a list, as [length, rows, ...].
  Value StackItems(Batch& batch, const TensorType& type) const;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_BATCHED_H_
