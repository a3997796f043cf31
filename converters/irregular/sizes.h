// Sizes, as Padded has them: an int32 for each row, or a scalar for all.

#ifndef HOIST_CONVERTERS_IRREGULAR_SIZES_H_
#define HOIST_CONVERTERS_IRREGULAR_SIZES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// The size that a scalar input gives, or an element of any other in row-major
// order. It may be negative.
Value SizeIn(Lifting& c, int input, int index = 0);
// All elements of a vector, of which it must be known how many there are.
std::vector<Value> SizesIn(Lifting& c, int input);
// The graph fails if it is negative.
Value CheckedSize(Builder& b, Value size);

// The size of an input along an axis, in any form.
Value SizeAlong(Lifting& c, int input, int axis);

// For each row, the length that its `lengths` broadcast to. As always, 1 stands
// for any. The graph fails if they do not.
Value BroadcastLength(Builder& b, absl::Span<const Value> lengths);

// Whether it is a comparison that may give a scalar, for shapes that do not
// match.
bool IgnoresUnequalShapes(const Conversion& c);

// Fails if it is not known.
int RankOfInput(Lifting& c, int input);
// The axis of `shape` that an input or attr names, counted from the front.
// Fails unless that is known.
int KnownAxis(Builder& b, const Shape& shape, std::optional<int64_t> axis);

// The items that a slice takes along one axis.
struct Run {
  Value first;
  Value count;
  int64_t stride = 1;
  // If not 0, no count is higher.
  int64_t most = 0;
};

// For a StridedSlice: its steps, and what one takes of an axis of `length`. The
// graph fails if an index is out of bounds.
std::vector<SliceStep> StepsOf(Lifting& c);
bool TakesAll(const Lifting& c, const SliceStep& step);
Run RunOf(Lifting& c, const SliceStep& step, Value length);
// Makes the masks and strides of the slice take all along the axis of `step`.
void TakeWhole(const SliceStep& step, SliceMasks& masks,
               std::vector<int64_t>& strides);
// For a Slice. The graph fails if it is out of bounds.
Run RunOf(Lifting& c, int axis, Value length);

// The sizes of a Reshape's result, with any -1 worked out. The graph fails
// unless they hold as many elements as the input.
std::vector<Value> ReshapedSizes(Lifting& c);

absl::Status ConvertOwnShape(Lifting& c);
absl::Status ConvertOwnSize(Lifting& c);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_IRREGULAR_SIZES_H_
