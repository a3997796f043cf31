// A public include path.

#ifndef HOIST_GRAPH_VALUE_H_
#define HOIST_GRAPH_VALUE_H_

#include "hoist/graph/ir/value.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_VALUE_H_
