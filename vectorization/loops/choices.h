// Loops that keep one row: the best so far, as in
// `if x > best: best, at = x, i`, or the last.

#ifndef HOIST_VECTORIZATION_LOOPS_CHOICES_H_
#define HOIST_VECTORIZATION_LOOPS_CHOICES_H_

#include "absl/status/status.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Gives such carries the role kChoose, and for their items what they become in
// a row that is better.
absl::Status FindChoices(Module& module, MapLoop& map);

// The same for a carry that is assigned to, perhaps under a condition. Returns
// its item, or null. Tidy() must follow.
Value FindLastItem(Builder& b, MapLoop& map, int carry);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_CHOICES_H_
