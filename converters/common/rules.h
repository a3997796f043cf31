// The shapes of rule that many converters share.

#ifndef HOIST_CONVERTERS_COMMON_RULES_H_
#define HOIST_CONVERTERS_COMMON_RULES_H_

#include <vector>

#include "hoist/vectorization/conversion/registry.h"

namespace hoist {

// For an op that takes any leading axes on all of its inputs, if they are the
// same.
absl::Status ConvertWithLeadingAxes(Conversion& c);

// For an op that takes any leading axes on its first `count` inputs, and whose
// other inputs must be uniform.
Converter WithLeadingAxesOn(int count);

// Batched(i) for the first `count` inputs, and Uniform(i) for the rest.
Operands BatchedThenUniform(Conversion& c, int count);

// A tensor that is to be broadcast against others.
struct BroadcastOperand {
  Value value;
  bool batched;
};

BroadcastOperand OperandOf(Conversion& c, int input);

// The operands, made to broadcast against each other as their rows do.
// Broadcasting aligns the last axes, so a batched operand of lower rank gets
// axes of size 1 after axis 0. Uniform ones stay as they are.
std::vector<Value> AlignRanks(Conversion& c,
                              const std::vector<BroadcastOperand>& operands);
// The same for all inputs of the node.
std::vector<Value> AlignInputs(Conversion& c);

// From [rows, n, ...] to [rows * n, ...], for an op that has a batch axis of
// its own, and back. `like` is the batched tensor that was folded.
Value FoldRows(Conversion& c, Value batched);
Value UnfoldRows(Conversion& c, Value folded, Value like);

// Moves `axis`, which is not negative, of `x` to the front.
Value MoveToFront(Builder& b, Value x, const Operand& axis);

// A vector of `count` times `value`.
Value Repeated(Builder& b, const Operand& count, int64_t value);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_COMMON_RULES_H_
