// Doing for all rows at once what a loop does to a carry for each.

#ifndef HOIST_VECTORIZATION_MAPS_GATHERING_H_
#define HOIST_VECTORIZATION_MAPS_GATHERING_H_

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// What the carry ends as, from its `start` and the `items` of all rows, in the
// order in which the loop took them.
Value Gathered(Builder& b, const Carry& carry, Value start, Value items);

// The same where `items` are appended, and lie end to end.
Value Extended(Builder& b, const Carry& carry, Value start, Value items);

// For a carry that is chosen: the place of the best key, where 0 is the start,
// and what the carry has there.
Value Winner(Builder& b, const Carry& carry, Value start, Value keys);
Value Chosen(Builder& b, Value winner, Value start, Value items);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_GATHERING_H_
