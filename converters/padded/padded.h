// Tensors of which one axis has another size in each row.
//
// The padding may hold anything. So an op fills it first if it could reach a
// result, make the kernel fail, or turn its gradient of zero into a NaN.

#ifndef HOIST_CONVERTERS_PADDED_PADDED_H_
#define HOIST_CONVERTERS_PADDED_PADDED_H_

#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "hoist/vectorization/conversion_state.h"

namespace hoist {

inline constexpr char kOneAxisOnly[] =
    "more than one axis may differ in size between rows";

bool IsPadded(const Conversion& c, int input);

// Any input as one that is padded along `axis`. Fails if it is along another.
Lifted PaddedAlong(Conversion& c, int input, int axis);

// The one axis of the result that may differ in size between rows.
int VaryingAxis(Conversion& c);

// Whether the two are certain to have the same lengths.
bool HaveSameLengths(const Lifted& a, const Lifted& b);

// Without the padding that no row needs.
Lifted Trim(Conversion& c, Lifted padded);

// Gives all one capacity. The graph fails unless they have the same lengths.
void Agree(Conversion& c, const std::vector<Lifted*>& operands);

// `x` once `condition` holds for every element.
Value CheckedAll(Builder& b, Value x, Value condition,
                 std::string_view message);

// `items` holds those of all rows, one row after the other.
Lifted Regroup(Conversion& c, Value items, Value lengths);

// A tensor of `lengths` whose item j in each row is the one of `source` at
// `position(j)`, where j is a vector and the result broadcasts against [rows,
// 1].
Lifted Rearrange(Conversion& c, const Lifted& source, Value lengths,
                 absl::FunctionRef<Value(Value)> position);

// Makes `value` the node's input, as an ordinary batched tensor.
void SetDense(Conversion& c, int input, Value value);
// The same with the input's own value, and `filler` for its padding.
void FillInput(Conversion& c, int input, const Operand& filler);

// Runs the op's ordinary converter, once no input is padded. If `lengths` is
// given, the outputs are padded along `axis`.
absl::Status ConvertDense(Conversion& c, Value lengths = Value(), int axis = 0);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_PADDED_H_
