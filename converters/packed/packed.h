// What the converters for packed tensors share.

#ifndef HOIST_CONVERTERS_PACKED_PACKED_H_
#define HOIST_CONVERTERS_PACKED_PACKED_H_

#include <vector>

#include "absl/status/status.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

inline constexpr char kMixesItems[] = "it does not work item by item";

// Fails unless the input is packed.
Packed PackedInput(Lifting& c, int input);
// Any input as a packed one.
Packed AsPacked(Lifting& c, int input);

// Ends the conversion with all outputs of `result`, which has the items of
// `model`.
absl::Status ReturnLike(Lifting& c, const Packed& model, Value result);

// Runs the op as it is on the items of input 0. The others must be uniform.
absl::Status ConvertItemwise(Lifting& c);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PACKED_PACKED_H_
