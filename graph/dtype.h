// A public include path.

#ifndef HOIST_GRAPH_DTYPE_H_
#define HOIST_GRAPH_DTYPE_H_

#include "hoist/graph/ir/dtype.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_DTYPE_H_
