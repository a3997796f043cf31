#ifndef HOIST_VECTORIZATION_VALUES_PADDED_H_
#define HOIST_VECTORIZATION_VALUES_PADDED_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/form.h"

namespace hoist {

// A batched tensor of which each row fills only the start of some axes. A list
// is padded along its items: [rows, capacity, ...].
//
// Axes are those of a row. A *size* is in int32: a vector of each row's length,
// or a scalar where all rows have the same.
//
// The padding may hold anything, and the gradient that reaches it is zero. So
// an op fills it first if it could reach a result, make the kernel fail, or
// turn that zero into a NaN.
class Padded : public Held {
 public:
  // An axis of a tensor, and what inference knows of its size.
  struct Side {
    Padded* tensor;
    int axis;
    Dim size;
  };

  Padded() = default;
  // Along no axis.
  explicit Padded(Value batched) : Held(batched), varying_() {}
  Padded(Value value, Value size, int axis = 0);

  // `items` holds those of all rows, one row after the other.
  static Padded FromItems(Builder& b, Value items, Value lengths);
  // The same for rows whose first axes have `sizes`, and lie flat along axis 0
  // of `cells`.
  static Padded FromCells(Batch batch, Value cells,
                          absl::Span<const Value> sizes);

  // Gives all one size, which it returns, and one capacity. The graph fails
  // unless they have the same lengths.
  static Value Agree(Builder& b, absl::Span<const Side> sides);

  // Null unless it is padded along `axis`.
  Value lengths(int axis = 0) const;
  bool Varies(int axis) const;
  Value Size(Builder& b, int axis) const;
  // How long the axis is with its padding.
  Value Capacity(Builder& b, int axis = 0) const {
    return b.DimOf(value_, axis + 1);
  }
  // The shape of each row, as a matrix.
  Value Shapes(Builder& b) const;

  Padded WithValue(Value value) const;
  // A scalar `size` must be the capacity.
  Padded WithSize(int axis, Value size) const;
  Padded WithoutAxis(int axis) const;
  // Adds the lengths of `source`, each at `place` of its axis unless that is
  // negative.
  Padded WithLengthsOf(const Padded& source,
                       absl::FunctionRef<int(int)> place) const;

  // Whether each position holds data, in a shape that broadcasts to the
  // value's. The first needs some axis to vary.
  Value Occupied(Builder& b) const;
  Value Occupied(Builder& b, int axis) const;
  // `x`, which is [rows or 1, n], in a shape that has n along `axis`.
  Value Along(Builder& b, Value x, int axis) const;

  // The value with the scalar `filler` for all its padding.
  Value Filled(Builder& b, const Operand& filler) const;

  // Without the padding that no row needs.
  Padded Trimmed(Builder& b) const;
  // With at most, and at least, that capacity.
  Padded CutTo(Builder& b, int axis, Value capacity) const;
  Padded GrownTo(Builder& b, int axis, Value capacity) const;
  // The graph fails if the rows differ in size along `axis`.
  Padded Unpadded(Builder& b, int axis) const;

  // The inverse of FromCells(), for that many axes. No later one may vary.
  Value Cells(Builder& b, int axes) const;

  // A tensor of `size` along `axis`, whose item j in each row is the one of
  // this at `position(j)`. There j is a vector, and the result broadcasts
  // against [rows, 1]. `bound` is as for RoomFor().
  Padded Rearranged(Batch batch, int axis, Value size,
                    absl::FunctionRef<Value(Value)> position,
                    Value bound = {}) const;
  // Where the items of that tensor are, as [rows, capacity].
  Value Positions(Batch batch, int axis, Value size,
                  absl::FunctionRef<Value(Value)> position,
                  Value bound = {}) const;

  // What Lifted and Batch call. The static ones and Put() are for lists only.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  std::vector<int> varying_axes() const;
  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows);
  static bool CanCrossLoop(const TensorType& type) {
    return !IsHandle(type.dtype) && type.shape.has_rank();
  }
  static Padded Zeros(Batch& batch, const TensorType& type);
  static Padded Stitch(Batch& batch, const std::vector<Value>& indices,
                       const std::vector<Padded>& parts);
  Padded Take(Batch& batch, const TensorType& type, Value indices) const;
  Padded Put(Batch& batch, Value indices, const Padded& part) const;

 private:
  friend class Lifted;

  struct Varying {
    int axis = 0;
    Value lengths;
  };

  template <typename Visit>
  void ForEachPart(Visit visit) {
    visit(value_);
    for (Varying& varying : varying_) visit(varying.lengths);
  }

  // In order of axis.
  absl::InlinedVector<Varying, 1> varying_ = {Varying()};
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_PADDED_H_
