// A ragged tensor in a body has *lines* of items. Those of all rows, one row
// after the other, are again a ragged tensor, which an op takes as it is.

#ifndef HOIST_CONVERTERS_PACKED_LINES_H_
#define HOIST_CONVERTERS_PACKED_LINES_H_

#include <vector>

#include "hoist/converters/packed/packed.h"

namespace hoist {

// The length of each line, from the `row_splits` in `input`. The graph fails
// unless they cover just the `items` that each row has.
Packed LinesIn(Lifting& c, int input, Value items);

// For the lines of all rows, of which each has `count`: the rows' own splits at
// each of `levels`, and then their part of each of `values`.
std::vector<Lifted> SplitLines(Lifting& c, Value count,
                               const std::vector<Value>& levels,
                               const std::vector<Value>& values);

// The strings of an input, of which each row has `count`.
struct Strings {
  Packed items;
  Value count;
};
Strings StringsIn(Lifting& c, int input);

// For the indices (line, position) of a sparse matrix whose lines are
// `strings`: each row's own indices and values, and its shape.
std::vector<Lifted> SplitMatrix(Lifting& c, const Strings& strings,
                                Value indices, Value values);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PACKED_LINES_H_
