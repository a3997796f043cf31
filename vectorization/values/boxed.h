#ifndef HOIST_VECTORIZATION_VALUES_BOXED_H_
#define HOIST_VECTORIZATION_VALUES_BOXED_H_

#include <vector>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/form.h"
#include "hoist/vectorization/values/padded.h"

namespace hoist {

// A padded tensor on its way into or out of a function, with the whole shape of
// each row. So it has the same parts, whichever axes vary on each side.
class Boxed : public Held {
 public:
  Boxed() = default;
  Boxed(Builder& b, const Padded& padded)
      : Held(padded.value()), shapes_(padded.Shapes(b)) {}

  // Padded along each axis whose size `type`, that of one row, does not know.
  Padded Open(Builder& b, const TensorType& type) const;

  // What Lifted and Batch call.
  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows);
  static bool CanCrossLoop(const TensorType&) { return false; }
  static Boxed Zeros(Batch& batch, const TensorType& type);
  static Boxed Stitch(Batch& batch, const std::vector<Value>& indices,
                      const std::vector<Boxed>& parts);
  Boxed Take(Batch& batch, const TensorType& type, Value indices) const;
  Boxed Put(Batch& batch, Value indices, const Boxed& part) const;

 private:
  friend class Lifted;

  Boxed(Value value, Value shapes) : Held(value), shapes_(shapes) {}

  template <typename Visit>
  void ForEachPart(Visit visit) {
    visit(value_);
    visit(shapes_);
  }

  Value shapes_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_BOXED_H_
