// The state of random generators, which each row of a map advances by as much.
// Row r's is then known beforehand, and the variable is written once.

#ifndef HOIST_VECTORIZATION_MAPS_RANDOM_STATE_H_
#define HOIST_VECTORIZATION_MAPS_RANDOM_STATE_H_

#include <utility>
#include <vector>

#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {

// Takes such writes out of the body. Returns each node that is left to read a
// state, with what it would give in all `rows`.
std::vector<std::pair<Node*, Value>> AdvanceStatesOnce(Splice& splice,
                                                       MapLoop& map,
                                                       Value rows);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_RANDOM_STATE_H_
