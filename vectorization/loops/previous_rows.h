// Loops that remember something of the row before, as in `previous = x[i]`.

#ifndef HOIST_VECTORIZATION_LOOPS_PREVIOUS_ROWS_H_
#define HOIST_VECTORIZATION_LOOPS_PREVIOUS_ROWS_H_

#include "absl/status/status.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Where that is cheap, makes the body compute such a carry from row i - 1, and
// no longer read it.
absl::Status RecomputePreviousRows(Module& module, MapLoop& map);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_PREVIOUS_ROWS_H_
