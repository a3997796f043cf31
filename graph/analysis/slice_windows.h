// Slices such as x[i : i + 8]. They have one size in all rows, unless an end of
// the axis cuts them short.

#ifndef HOIST_GRAPH_ANALYSIS_SLICE_WINDOWS_H_
#define HOIST_GRAPH_ANALYSIS_SLICE_WINDOWS_H_

#include <cstdint>
#include <vector>

#include "hoist/graph/ir/graph.h"

namespace hoist {

struct SliceWindow {
  // The position in the slice's `begin`, and the axis of its input.
  int entry;
  int axis;
  int64_t length;
};

// Empty unless the node is a StridedSlice.
std::vector<SliceWindow> WindowsOf(const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_ANALYSIS_SLICE_WINDOWS_H_
