#ifndef HOIST_VECTORIZATION_VALUES_PADDED_H_
#define HOIST_VECTORIZATION_VALUES_PADDED_H_

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/form.h"

namespace hoist {

// A batched tensor of which each row fills only the start of one axis. A list
// is padded along its items: [rows, capacity, ...].
//
// The padding may hold anything. So an op fills it first if it could reach a
// result, make the kernel fail, or turn its gradient of zero into a NaN.
class Padded : public Held {
 public:
  Padded() = default;
  // `lengths` has each row's size, as int32, along `axis` of the row.
  Padded(Value value, Value lengths, int axis = 0)
      : Held(value), lengths_(lengths), axis_(axis) {}

  // `items` holds those of all rows, one row after the other.
  static Padded FromItems(Builder& b, Value items, Value lengths);

  // Gives all one capacity. The graph fails unless they have the same lengths.
  static void Agree(Builder& b, const std::vector<Padded*>& operands);

  Value lengths() const { return lengths_; }
  int axis() const { return axis_; }
  Padded WithValue(Value value) const { return {value, lengths_, axis_}; }
  Padded WithLengths(Value lengths) const { return {value_, lengths, axis_}; }

  // Whether the two are certain to have the same lengths.
  bool HasLengthsOf(const Padded& other) const;

  // The size of the padded axis.
  Value Capacity(Builder& b) const { return b.DimOf(value_, axis_ + 1); }

  // Whether each position holds data, in a shape that broadcasts to the
  // value's.
  Value Occupied(Builder& b) const;

  // The value with the scalar `filler` for all its padding.
  Value Filled(Builder& b, const Operand& filler) const {
    return b.Select(Occupied(b), value_, filler);
  }

  // Without the padding that no row needs.
  Padded Trimmed(Builder& b) const;

  // As a batched tensor. The graph fails if the rows differ in size.
  Value Unpad(Builder& b) const;

  // A tensor of `lengths` whose item j in each row is the one of this at
  // `position(j)`. There j is a vector, and the result broadcasts against
  // [rows, 1].
  Padded Rearranged(Batch batch, Value lengths,
                    absl::FunctionRef<Value(Value)> position) const;
  // Where the items of that tensor are, as [rows, capacity].
  Value Positions(Batch batch, Value lengths,
                  absl::FunctionRef<Value(Value)> position) const;

  // What Lifted and Batch call. All but Take() are for lists only.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  std::optional<int> varying_axis() const { return axis_; }
  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows);
  static bool CanCrossLoop(const TensorType&) { return false; }
  static Padded Zeros(Batch& batch, const TensorType& type);
  static Padded Stitch(Batch& batch, const std::vector<Value>& indices,
                       const std::vector<Padded>& parts);
  Padded Take(Batch& batch, const TensorType& type, Value indices) const;
  Padded Put(Batch& batch, Value indices, const Padded& part) const;

 private:
  friend class Lifted;

  template <typename Visit>
  void ForEachPart(Visit visit) {
    visit(value_);
    visit(lengths_);
  }

  Padded CutTo(Builder& b, Value capacity) const;

  Value lengths_;
  int axis_ = 0;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_PADDED_H_
