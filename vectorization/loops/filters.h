// Loops that add to a list only under conditions.

#ifndef HOIST_VECTORIZATION_LOOPS_FILTERS_H_
#define HOIST_VECTORIZATION_LOOPS_FILTERS_H_

#include "absl/status/status.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// If `carry` is a list that starts empty and only grows, gives it the role
// kAppend, and for its item the stack of what one iteration adds.
absl::Status FindFilter(Module& module, MapLoop& map, int carry);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_FILTERS_H_
