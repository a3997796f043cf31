// Taking the windows of a slice at their full size.

#ifndef HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_
#define HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_

#include <vector>

#include "hoist/graph/analysis/slice_windows.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// Whether none of the windows of `slice` is cut short.
Value WindowsFit(Builder& b, const Node& slice,
                 const std::vector<SliceWindow>& windows);

// What `slice` gives in that case, in a shape that says so.
Value TakeWindows(Builder& b, const Node& slice,
                  const std::vector<SliceWindow>& windows);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_
