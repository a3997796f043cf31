// The ways in which a loop gathers what its rows give.

#ifndef HOIST_VECTORIZATION_LOOPS_CARRIES_H_
#define HOIST_VECTORIZATION_LOOPS_CARRIES_H_

#include "absl/status/status.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Finds the role and the item of each carry that is no counter and no
// invariant. Fails if one holds state that later iterations use.
absl::Status FindItems(Module& module, MapLoop& map);

// Swaps `axis` with axis 0, as is done to an item that is appended along it.
Value WithAxisFirst(Builder& b, Value x, int axis);

// Whether the list of that carry starts with nothing but zeros or gaps.
bool StartsBlank(const MapLoop& map, int carry);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_CARRIES_H_
