// What the converters for padded tensors share. Most fill the padding with what
// does no harm, run the op's ordinary converter, and say where the lengths are.

#ifndef HOIST_CONVERTERS_PADDED_PADDED_H_
#define HOIST_CONVERTERS_PADDED_PADDED_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "hoist/converters/irregular/sizes.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

// The first `count` inputs.
std::vector<Padded> PaddedInputs(Lifting& c, int count);

// For Padded::Agree(). `x` stands for the input.
Padded::Side SideOf(const Lifting& c, int input, Padded& x, int axis);

// Makes `inputs`, which are the first of the node, agree along `axis`.
void AgreeAlong(Lifting& c, std::vector<Padded>& inputs, int axis);

// Makes `value` the node's input, as an ordinary batched tensor.
void SetDense(Lifting& c, int input, Value value);
// The same with the input's own value and `filler` for its padding, if it is
// padded. Returns what it was; otherwise, something that has no lengths.
Padded FillInput(Lifting& c, int input, const Operand& filler);
// The same with the padding as it is.
Padded KeepPadding(Lifting& c, int input);

// With no value and no lengths.
inline Padded Regular() { return Padded(Value()); }
// The lengths of `x`, each at `place` of its axis unless that is negative.
inline Padded Moved(const Padded& x, absl::FunctionRef<int(int)> place) {
  return Regular().WithLengthsOf(x, place);
}
// Those of its first `count` axes.
inline Padded Leading(const Padded& x, int count) {
  return Moved(x, [&](int axis) { return axis < count ? axis : -1; });
}

// Those that are left when the node reduces `axes`, which are in order.
Padded Reduced(const Lifting& c, const Padded& x,
               const std::vector<int64_t>& axes);

// Runs the op's ordinary converter, once no input is padded.
absl::StatusOr<std::vector<Value>> DenseOutputs(Lifting& c);
// Returns its outputs, each with the lengths of `model`.
absl::Status ConvertDense(Lifting& c, const Padded& model);

// One row of a padded tensor, without its padding.
Value OwnPart(Builder& b, Value row, Value shape);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_PADDED_H_
