// Slices such as x[i : i + 8]. They have one size in all rows, unless an end of
// the axis cuts them short.

#ifndef HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_
#define HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_

#include <cstdint>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

struct SliceWindow {
  // The position in the slice's `begin`, and the axis of its input.
  int entry;
  int axis;
  int64_t length;
};

// Empty unless the node is a StridedSlice.
std::vector<SliceWindow> WindowsOf(const Node& node);

// Whether none of the windows of `slice` is cut short.
Value WindowsFit(Builder& b, const Node& slice,
                 const std::vector<SliceWindow>& windows);

// What `slice` gives in that case, in a shape that says so.
Value TakeWindows(Builder& b, const Node& slice,
                  const std::vector<SliceWindow>& windows);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_WINDOWS_H_
