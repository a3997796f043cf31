// What the converters for padded tensors share.

#ifndef HOIST_CONVERTERS_PADDED_PADDED_H_
#define HOIST_CONVERTERS_PADDED_PADDED_H_

#include <vector>

#include "absl/status/status.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

inline constexpr char kOneAxisOnly[] =
    "more than one axis may differ in size between rows";

// The first input that is padded. There must be one.
int FirstPaddedInput(const Lifting& c);

// Any input as one that is padded along `axis`. Fails if it is along another.
Padded PaddedAlong(Lifting& c, int input, int axis);

// The one axis of the result that may differ in size between rows.
int VaryingAxis(Lifting& c);

// Makes `value` the node's input, as an ordinary batched tensor.
void SetDense(Lifting& c, int input, Value value);
// The same with the input's own value, and `filler` for its padding.
void FillInput(Lifting& c, int input, const Operand& filler);

// Runs the op's ordinary converter, once no input is padded.
absl::StatusOr<std::vector<Lifted>> DenseOutputs(Lifting& c);
// Returns its outputs; if `lengths` is given, as padded along `axis`.
absl::Status ConvertDense(Lifting& c, Value lengths = Value(), int axis = 0);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_PADDED_H_
