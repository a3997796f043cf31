// TensorLists that are held as one tensor, [rows, capacity, ...], because their
// rows differ in length or are reached at different positions.

#ifndef HOIST_CONVERTERS_CONTROL_FLOW_PADDED_LIST_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_PADDED_LIST_H_

#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// Every argument is batched. `indices` is [rows] for one item in each row, or
// [rows, k] for several.

// The graph fails if an index is past the end of its row's list.
Value ReadItems(Lifting& c, const Padded& list, Value indices);
Padded WriteItems(Lifting& c, const Padded& list, Value indices, Value items);

// The list with other lengths. Items that this adds are zeros.
Padded Resize(Lifting& c, const Padded& list, Value lengths);
// The list, made long enough to have all of `indices`.
Padded ExtendTo(Lifting& c, const Padded& list, Value indices);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_PADDED_LIST_H_
