// Converters for nodes that have a packed input. The ops that make packed
// tensors are those that make padded ones.

#ifndef HOIST_CONVERTERS_PACKED_FAMILIES_H_
#define HOIST_CONVERTERS_PACKED_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterPackedItems(LiftingRegistry& packed);
void RegisterPackedLayout(LiftingRegistry& packed);
void RegisterPackedPointwise(LiftingRegistry& packed);
void RegisterPackedReductions(LiftingRegistry& packed);

inline void RegisterPackedConverters(LiftingRegistry& packed) {
  RegisterPackedItems(packed);
  RegisterPackedLayout(packed);
  RegisterPackedPointwise(packed);
  RegisterPackedReductions(packed);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PACKED_FAMILIES_H_
