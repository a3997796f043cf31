#ifndef HOIST_VECTORIZATION_VALUES_PACKED_H_
#define HOIST_VECTORIZATION_VALUES_PACKED_H_

#include <vector>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/form.h"
#include "hoist/vectorization/values/padded.h"

namespace hoist {

// The items of all rows end to end along axis 0, which is the axis whose size
// differs by row. So it has the rank of one row, and an op that works item by
// item takes it as it is. There is no padding to reach a result or a gradient.
class Packed : public Held {
 public:
  Packed() = default;
  // `lengths` has each row's number of items, and `owners` each item's row.
  // Both are int32.
  Packed(Value value, Value lengths, Value owners)
      : Held(value), lengths_(lengths), owners_(owners) {}

  // Rows of those lengths, with no value yet.
  static Packed OfLengths(Builder& b, Value lengths);
  // A batched tensor, whose rows all have one length.
  static Packed OfRows(Builder& b, Value batched);

  // Fails if another axis than the first varies.
  static Packed Of(Builder& b, const Padded& padded);
  // Items whose rows are `owners`, which are integers in order.
  static Packed OfOwners(Builder& b, Value rows, Value owners);

  Padded Pad(Builder& b) const {
    return Padded::FromItems(b, value_, lengths_);
  }

  Value lengths() const { return lengths_; }
  Value owners() const { return owners_; }
  Packed WithValue(Value value) const { return {value, lengths_, owners_}; }

  // Whether the two are certain to have the same lengths.
  bool HasLengthsOf(const Packed& other) const;

  // Where each row's first item is.
  Value Starts(Builder& b) const;
  // The sum of `items` in each row.
  Value Totals(Builder& b, Value items) const;
  // Those for which `mask` holds.
  Packed Filtered(Builder& b, Value mask) const;
  // For each item, its row's part of a batched tensor. A scalar stands for all.
  Value Spread(Builder& b, Value batched) const;
  // For item j of each row, `first + j * stride`. `first` has a number for each
  // row, or one for all.
  Value Count(Builder& b, Value first, const Operand& stride = 1) const;

  // As a batched tensor. The graph fails if the rows differ in size.
  Value Unpack(Builder& b) const;

  // What Lifted calls.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  std::vector<int> varying_axes() const { return {0}; }
  static std::vector<TensorType> HeldTypes(const TensorType& type, Dim rows);
  static bool CanCrossLoop(const TensorType& type) {
    return Padded::CanCrossLoop(type);
  }

 private:
  friend class Lifted;

  template <typename Visit>
  void ForEachPart(Visit visit) {
    visit(value_);
    visit(lengths_);
    visit(owners_);
  }

  Value lengths_;
  Value owners_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_PACKED_H_
