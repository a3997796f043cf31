// Loops that keep the best row so far, as in `if x > best: best, at = x, i`.

#ifndef HOIST_VECTORIZATION_LOOPS_CHOICES_H_
#define HOIST_VECTORIZATION_LOOPS_CHOICES_H_

#include "absl/status/status.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Gives such carries the role kChoose, and for their items what they become in
// a row that is better.
absl::Status FindChoices(Module& module, MapLoop& map);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_CHOICES_H_
