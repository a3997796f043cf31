#ifndef HOIST_GRAPH_OPS_STRIDED_SLICE_H_
#define HOIST_GRAPH_OPS_STRIDED_SLICE_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/graph/ir/attr.h"

namespace hoist {

// The attrs of StridedSlice and its relatives. Bit i of each mask is about
// entry i of the `begin`, `end` and `strides` vectors.
struct SliceMasks {
  static SliceMasks FromAttrs(const AttrMap& attrs);
  AttrMap ToAttrs() const;

  // The masks after an entry that takes a whole axis is put in front.
  SliceMasks WithLeadingAxis() const;

  int64_t begin = 0;
  int64_t end = 0;
  int64_t ellipsis = 0;
  int64_t new_axis = 0;
  int64_t shrink = 0;
};

// What a strided slice does with one axis.
struct SliceStep {
  enum class Kind : uint8_t {
    kWhole,    // Covered by an ellipsis, or by no entry.
    kRange,    // x[begin:end:stride]
    kIndex,    // x[begin]
    kNewAxis,  // x[None]
  };

  Kind kind;
  // The position in `begin`, `end` and `strides`; -1 for kWhole.
  int entry = -1;
  // The axis of the input; -1 for kNewAxis.
  int axis = -1;
  bool has_begin = false;
  bool has_end = false;
};

// The steps in order, for vectors of `entries` elements and an input of `rank`
// axes. Null if either is unknown (negative) or they do not fit together.
std::optional<std::vector<SliceStep>> DecodeSlice(const SliceMasks& masks,
                                                  int64_t entries, int rank);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_STRIDED_SLICE_H_
