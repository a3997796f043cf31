#ifndef HOIST_VECTORIZATION_ALGEBRA_COMPARISONS_H_
#define HOIST_VECTORIZATION_ALGEBRA_COMPARISONS_H_

#include "hoist/graph/ir/graph.h"

namespace hoist {

// The operators == and != give a scalar for operands that do not broadcast, so
// not even the rank of their result is known. Where a scalar would make a later
// node fail, this makes them fail themselves. Returns whether there were any.
bool MakeComparisonsStrict(Graph& body);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_COMPARISONS_H_
