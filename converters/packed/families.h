// Converters that work on the items of all rows at once. They pack what is
// padded, so an op that has one needs none for padded rows.

#ifndef HOIST_CONVERTERS_PACKED_FAMILIES_H_
#define HOIST_CONVERTERS_PACKED_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterPackedItems(LiftingRegistry& packed);
void RegisterPackedLayout(LiftingRegistry& packed);
void RegisterPackedPointwise(LiftingRegistry& packed);
void RegisterPackedReductions(LiftingRegistry& packed);
void RegisterPackedIndexing(Converters& converters);
void RegisterPackedSegments(Converters& converters);
void RegisterPackedSelections(Converters& converters);
void RegisterPackedText(Converters& converters);
void RegisterRagged(Converters& converters);
void RegisterRecords(Converters& converters);

inline void RegisterPackedConverters(Converters& converters) {
  RegisterPackedItems(converters.packed);
  RegisterPackedLayout(converters.packed);
  RegisterPackedPointwise(converters.packed);
  RegisterPackedReductions(converters.packed);
  RegisterPackedIndexing(converters);
  RegisterPackedSegments(converters);
  RegisterPackedSelections(converters);
  RegisterPackedText(converters);
  RegisterRagged(converters);
  RegisterRecords(converters);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PACKED_FAMILIES_H_
