// Most ops on images treat each image by itself, and many each channel. Rows
// can then be folded into that axis, and the op runs as it is.

#ifndef HOIST_CONVERTERS_COMMON_FOLDING_H_
#define HOIST_CONVERTERS_COMMON_FOLDING_H_

#include <cstdint>
#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// An input as [rows * n, ...], repeated first if it is uniform.
Value Folded(Conversion& c, int input);
// Folded(i) for the first `count` inputs, and Uniform(i) for the rest.
Operands FoldedThenUniform(Conversion& c, int count);
// An output of the reused op as [rows, n, ...], where `n` is the size that
// input `like` has along its first axis.
Value Unfolded(Conversion& c, Value output, int like);

// For an op whose first `count` inputs and whose outputs have a batch axis of
// their own, and whose other inputs must be uniform.
Converter WithRowsFoldedOn(int count);

// An input with the rows folded into `axis` of a row, as the slower index, and
// the way back. These need at least one row, and see to that.
Value FoldedInto(Conversion& c, int input, int64_t axis);
Value UnfoldedFrom(Conversion& c, Value x, int64_t axis);

// The shape that a row of shape `sizes` has with the rows folded into `axis`.
Value FoldedSizes(Conversion& c, Value sizes, int64_t axis = 0);

// Ends the conversion with `batched` as the first outputs. The others are
// uniform, and are those of the node that gave `result`.
absl::Status ReturnFirstBatched(Lifting& c, const std::vector<Value>& batched,
                                Value result);

// 1 or -1, by the node's `data_format`.
int ChannelAxis(const Conversion& c);

// `x` as float if it is a float of 16 bits, in which long sums go astray.
Value Widened(Builder& b, Value x);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_COMMON_FOLDING_H_
