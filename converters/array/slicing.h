// What slices of padded tensors share with the others.

#ifndef HOIST_CONVERTERS_ARRAY_SLICING_H_
#define HOIST_CONVERTERS_ARRAY_SLICING_H_

#include "hoist/converters/common/rules.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/vectorization/conversion/conversion.h"

namespace hoist {

// One element of a vector input. It can be uniform though the vector is not, as
// the `n` of x[i, :n] is.
BroadcastOperand ElementOf(Conversion& c, int input, int index);
// Fails unless it is uniform.
Value UniformElement(Conversion& c, int input, int index);

// The node's StridedSlice of all rows, with other masks and uniform strides.
// If it `may_share` and all rows are the same, the result is not `batched`, and
// has one row.
BroadcastOperand SliceRows(Conversion& c, const SliceMasks& masks,
                           Value strides, bool may_share = false);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_ARRAY_SLICING_H_
