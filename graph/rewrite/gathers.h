#ifndef HOIST_GRAPH_REWRITE_GATHERS_H_
#define HOIST_GRAPH_REWRITE_GATHERS_H_

#include <algorithm>

#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// The items of `x` at `indices`. The gradient of a plain gather is sparse, and
// that of this is not.
inline Value GatherDensely(Builder& b, Value x, Value indices) {
  if (!IsInexact(x.dtype()) || indices.rank() < 0) return b.Gather(x, indices);
  return b.Squeeze(b.Gather(b.ExpandDims(x, 1), indices), {indices.rank()});
}

// The items of a batch at `places`, each a row and a position in it. The kernel
// rejects items that have no elements.
inline Value GatherFromRows(Builder& b, Value batch, Value places) {
  const Shape item = batch.shape().Row().Row();
  if (std::ranges::none_of(item.dims(), [](Dim size) { return size == 0; }))
    return b.Op("GatherNd", {batch, places});
  return b.Zeros(b.Vector({b.DimsOf(places, 0, -1), b.DimsOf(batch, 2)}),
                 batch.dtype());
}

}  // namespace hoist

#endif  // HOIST_GRAPH_REWRITE_GATHERS_H_
