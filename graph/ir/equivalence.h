#ifndef HOIST_GRAPH_IR_EQUIVALENCE_H_
#define HOIST_GRAPH_IR_EQUIVALENCE_H_

#include "hoist/graph/ir/value.h"

namespace hoist {

// Whether the two are certain to be equal: they are one value, or are computed
// alike, in a few steps, from the same values.
bool ComputeSame(Value a, Value b);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_EQUIVALENCE_H_
