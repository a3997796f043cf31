// What the converters for packed tensors share.

#ifndef HOIST_CONVERTERS_PACKED_PACKED_H_
#define HOIST_CONVERTERS_PACKED_PACKED_H_

#include "absl/status/status.h"
#include "hoist/converters/irregular/sizes.h"
#include "hoist/converters/irregular/slots.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

inline constexpr char kMixesItems[] = "it does not work item by item";

// Ends the conversion with all outputs of `result`, which has the items of
// `model`.
absl::Status ReturnLike(Lifting& c, const Packed& model, Value result);

// Runs the op as it is on the items of those inputs. The others must be
// uniform.
absl::Status ConvertItemwise(Lifting& c, int first = 0, int count = 1);

// For each row, the largest of its `items`, which are integers; or `least`.
Value Largest(Builder& b, const Packed& owners, Value items, int64_t least);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PACKED_PACKED_H_
