// The ways in which a loop gathers what its rows give.

#ifndef HOIST_VECTORIZATION_MAPS_CARRIES_H_
#define HOIST_VECTORIZATION_MAPS_CARRIES_H_

#include "absl/status/status.h"
#include "hoist/vectorization/maps/map_loop.h"

namespace hoist {

// Finds the role and the item of each carry that is no counter and no
// invariant. Fails if one holds state that later iterations use.
absl::Status FindItems(Module& module, MapLoop& map);

// Whether the list of that carry starts with nothing but zeros or gaps.
bool StartsBlank(const MapLoop& map, int carry);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_CARRIES_H_
