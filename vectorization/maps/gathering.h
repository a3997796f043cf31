// Doing for all rows at once what a loop does to a carry for each.

#ifndef HOIST_VECTORIZATION_MAPS_GATHERING_H_
#define HOIST_VECTORIZATION_MAPS_GATHERING_H_

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/maps/map_loop.h"

namespace hoist {

// What the carry ends as, from its `start` and the `items` of all rows, in the
// order in which the loop took them.
Value Gathered(Builder& b, const Carry& carry, Value start, Value items);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_GATHERING_H_
