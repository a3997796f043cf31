// For ops whose operands hold positions along an axis.

#ifndef HOIST_CONVERTERS_COMMON_IDS_H_
#define HOIST_CONVERTERS_COMMON_IDS_H_

#include "hoist/vectorization/conversion/conversion.h"

namespace hoist {

// The size that `input` gives to `axis` of the result, in int32. Fails unless
// it is uniform or known.
Value SharedSize(Conversion& c, int input, int axis);

// Batched ids for an axis on which each row has `size` places, one row after
// the other. An id below or above its own row's range is so for the whole axis.
Value FoldIds(Conversion& c, Value ids, bool batched, Value size);
// The same for an input.
Value FoldIds(Conversion& c, int input, Value size);

// From [rows * size, ...] to [rows, size, ...].
Value SplitRows(Conversion& c, Value folded, Value size);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_COMMON_IDS_H_
