#ifndef HOIST_GRAPH_REWRITE_GATHERS_H_
#define HOIST_GRAPH_REWRITE_GATHERS_H_

#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// The items of `x` at `indices`. The gradient of a plain gather is sparse, and
// that of this is not.
inline Value GatherDensely(Builder& b, Value x, Value indices) {
  if (!IsInexact(x.dtype()) || indices.rank() < 0) return b.Gather(x, indices);
  return b.Squeeze(b.Gather(b.ExpandDims(x, 1), indices), {indices.rank()});
}

// Whether GatherNd is certain to take the items of a batch's rows. It rejects
// those that have no elements.
inline bool SuitsGatherNd(Value batch) {
  return batch.shape().Row().Row().NumElements().value() > 0;
}

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_GATHERS_H_
