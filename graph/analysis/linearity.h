#ifndef HOIST_GRAPH_ANALYSIS_LINEARITY_H_
#define HOIST_GRAPH_ANALYSIS_LINEARITY_H_

#include "hoist/graph/ir/graph.h"

namespace hoist {

// Whether each result is certain to be linear in the first `count` parameters.
bool IsLinear(const Graph& function, int count);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_LINEARITY_H_
