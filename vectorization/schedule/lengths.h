// How many items the rows of a padded region have.

#ifndef HOIST_VECTORIZATION_SCHEDULE_LENGTHS_H_
#define HOIST_VECTORIZATION_SCHEDULE_LENGTHS_H_

#include <optional>

#include "hoist/vectorization/schedule/outline.h"

namespace hoist {

// The most that any can have, if that is known.
std::optional<double> MostItems(Module& module, const Trial& trial,
                                const Region& region);

// Adds to `excerpt` the number for one row, as far as that is known before any
// item is. Null if it is not.
Value CountItems(Module& module, const Trial& trial, const Region& region,
                 Excerpt& excerpt);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_LENGTHS_H_
