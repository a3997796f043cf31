// A public include path.

#ifndef HOIST_GRAPH_TENSOR_TYPE_H_
#define HOIST_GRAPH_TENSOR_TYPE_H_

#include "hoist/graph/ir/tensor_type.h"  // IWYU pragma: export

#endif  // HOIST_GRAPH_TENSOR_TYPE_H_
