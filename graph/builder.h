// A public include path.

#ifndef HOIST_GRAPH_BUILDER_H_
#define HOIST_GRAPH_BUILDER_H_

#include "hoist/graph/rewrite/builder.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_BUILDER_H_
