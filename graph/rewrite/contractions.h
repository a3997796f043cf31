#ifndef HOIST_GRAPH_REWRITE_CONTRACTIONS_H_
#define HOIST_GRAPH_REWRITE_CONTRACTIONS_H_

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// An Einsum in transposes, sums and a product of matrices. Null if it takes a
// diagonal, or if a rank is not known.
Value SpellOutEinsum(Builder& b, const Node& einsum);

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_CONTRACTIONS_H_
