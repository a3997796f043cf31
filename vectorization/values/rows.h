// Ops on plain tensors that have the rows along axis 0.

#ifndef HOIST_VECTORIZATION_VALUES_ROWS_H_
#define HOIST_VECTORIZATION_VALUES_ROWS_H_

#include <string_view>

#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// Inserts axes of size 1 after axis 0 of `x` until it has `rank` axes.
Value RaiseRank(Builder& b, Value x, Value rank);

// Exchanges axes 0 and 1.
Value SwapLeadingAxes(Builder& b, Value x);

// The rows of `x` at `indices`.
Value TakeRows(Builder& b, Value x, Value indices);

// What a gather along `axis` gives, if `positions` has the axes of `x` before
// that one too, or axes of size 1 for them. All must be in range. This is about
// twice as fast as a gather with `batch_dims`, and its gradient is dense.
Value GatherAlongRows(Builder& b, Value x, Value positions, int axis);

// The columns of a matrix from `first` on.
Value ColumnsFrom(Builder& b, Value matrix, int first);

// `x` with `rows` in the place of those at `indices`.
Value PutRows(Builder& b, Value x, Value indices, Value rows);

// A TensorScatterUpdate that also takes items with no elements.
Value Overwrite(Builder& b, Value target, Value places, Value items);

// Adds zeros to an axis of `items` until it is at least `capacity` long.
Value Grow(Builder& b, Value items, Value capacity, int axis = 1);

// A number for each row, or one for all, so that it broadcasts to [rows, n].
inline Value Column(Builder& b, Value x) { return b.ExpandDims(x, -1); }

// Where runs of those lengths start if they lie end to end; and the same with
// the end of the last.
Value Starts(Builder& b, Value lengths);
Value Splits(Builder& b, Value lengths);
// The lengths between `splits`.
Value Differences(Builder& b, Value splits);

// The positions at which `mask` holds, in int32.
Value Positions(Builder& b, Value mask);

// The largest of `lengths`, or 0 if there are none. A scalar stands for all.
Value Longest(Builder& b, Value lengths);

// A capacity for them: the longest, or `bound` if that is given and the target
// needs sizes that do not depend on the data.
Value RoomFor(Builder& b, Value lengths, Value bound);

// What all `lengths` are, or 0 if there are none. The graph fails if they
// differ.
Value OneLength(Builder& b, Value lengths);

// `x` once `condition` holds for every element.
Value CheckedAll(Builder& b, Value x, Value condition,
                 std::string_view message);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_ROWS_H_
