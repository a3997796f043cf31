// For ops that work on the last axes of their operands.

#ifndef HOIST_CONVERTERS_COMMON_LAST_AXES_H_
#define HOIST_CONVERTERS_COMMON_LAST_AXES_H_

#include "hoist/vectorization/conversion/registry.h"

namespace hoist {

// Batched(input), for an op that works on its last `axes` axes. A row with
// fewer is an error, as the op would take the batch axis for one of them.
Value BatchedWithAxes(Conversion& c, int input, int axes);

// For an op that works on the last `axes` axes of its first `count` inputs, and
// whose other inputs must be uniform.
Converter OnLastAxes(int axes, int count = 1);

// From [rows, ..., m, k] to [..., m, rows * k], for an op that treats each
// column on its own, and back.
Value RowsToColumns(Conversion& c, Value batched);
Value ColumnsToRows(Conversion& c, Value wide, Value k);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_COMMON_LAST_AXES_H_
