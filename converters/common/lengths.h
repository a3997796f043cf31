// For rows of their own lengths, whether they are padded or packed.

#ifndef HOIST_CONVERTERS_COMMON_LENGTHS_H_
#define HOIST_CONVERTERS_COMMON_LENGTHS_H_

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// For each row, the length that its `lengths` broadcast to. As always, 1 stands
// for any. The graph fails if they do not.
Value BroadcastLength(Builder& b, absl::Span<const Value> lengths);

// Whether it is a comparison that gives a scalar for shapes that do not match.
bool IgnoresUnequalShapes(const Conversion& c);

absl::Status ConvertOwnShape(Lifting& c);
absl::Status ConvertOwnSize(Lifting& c);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_COMMON_LENGTHS_H_
