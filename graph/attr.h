// A public include path.

#ifndef HOIST_GRAPH_ATTR_H_
#define HOIST_GRAPH_ATTR_H_

#include "hoist/graph/ir/attr.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_ATTR_H_
