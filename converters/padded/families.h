#ifndef HOIST_CONVERTERS_PADDED_FAMILIES_H_
#define HOIST_CONVERTERS_PADDED_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterPaddedGathering(LiftingRegistry& padded);
void RegisterPaddedLayout(LiftingRegistry& padded);
void RegisterPaddedPointwise(LiftingRegistry& padded);
void RegisterPaddedReductions(LiftingRegistry& padded);
// These make padded tensors, and most of them take one too.
void RegisterPaddedSelections(Converters& converters);
void RegisterPaddedSlicing(Converters& converters);
void RegisterPaddedSources(LiftingRegistry& sources);
void RegisterPaddedText(Converters& converters);

inline void RegisterPaddedConverters(Converters& converters) {
  RegisterPaddedGathering(converters.padded);
  RegisterPaddedLayout(converters.padded);
  RegisterPaddedPointwise(converters.padded);
  RegisterPaddedReductions(converters.padded);
  RegisterPaddedSelections(converters);
  RegisterPaddedSlicing(converters);
  RegisterPaddedSources(converters.padded_sources);
  RegisterPaddedText(converters);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_FAMILIES_H_
