// A public include path.

#ifndef HOIST_GRAPH_SHAPE_H_
#define HOIST_GRAPH_SHAPE_H_

#include "hoist/graph/ir/shape.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_SHAPE_H_
