// With the row as a first coordinate, the sparse tensors of all rows are one,
// whose entries are still in order. Most ops take that as it is.

#ifndef HOIST_CONVERTERS_SPARSE_ENTRIES_H_
#define HOIST_CONVERTERS_SPARSE_ENTRIES_H_

#include <vector>

#include "hoist/converters/irregular/sizes.h"
#include "hoist/converters/irregular/slots.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

inline constexpr char kKnownRanks[] = "the ranks are known";

// A sparse tensor in each row.
struct Entries {
  // Of the inputs `indices`, `indices + step` and `indices + 2 * step`.
  static Entries In(Lifting& c, int indices, int step = 1);
  // Of the result of an op on Operands(). The shape is left out.
  static Entries Split(Lifting& c, Value indices, Value values);

  int rank() const { return static_cast<int>(sizes.size()); }
  // Of each entry, along an axis.
  Value Coordinates(Builder& b, int axis) const {
    return b.Gather(indices.value(), axis, 1);
  }
  // The indices with the row in front.
  Value Joined(Builder& b) const;
  // Those, the values, and a shape that holds all rows.
  Operands AsOperands(Lifting& c) const;
  // The outputs of an op that gives this.
  std::vector<Lifted> AsOutputs(Lifting& c) const;

  Packed indices;
  Value values;
  // Along each axis, in int64: one for each row, or a scalar for all.
  std::vector<Value> sizes;
};

// The elements of a vector input, as Entries has its sizes.
std::vector<Value> WideSizesIn(Lifting& c, int input, int count);

// `dense`, of which each row fills `sizes`.
Padded WithSizes(Builder& b, Value dense, const std::vector<Value>& sizes);

// The rows and then the largest of each of `sizes`, in int64.
Value ShapeOfAll(Lifting& c, const std::vector<Value>& sizes);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_SPARSE_ENTRIES_H_
