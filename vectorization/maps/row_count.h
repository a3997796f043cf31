// How many iterations a loop has.

#ifndef HOIST_VECTORIZATION_MAPS_ROW_COUNT_H_
#define HOIST_VECTORIZATION_MAPS_ROW_COUNT_H_

#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {

// Whether two integer scalars are certain to be equal.
bool AreSame(Value a, Value b);

struct Iterations {
  // The lowest limit, which may be negative.
  Value limit;
  // That or else 0, in int32.
  Value rows;
};

// `limits` takes the inputs of `loop`, and is used up.
Iterations CountIterations(Splice& splice, const Node& loop, Graph& limits);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_ROW_COUNT_H_
