#ifndef HOIST_CONVERTERS_PADDED_FAMILIES_H_
#define HOIST_CONVERTERS_PADDED_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterPaddedGathering(Converters& converters);
void RegisterPaddedImages(Converters& converters);
void RegisterPaddedJoining(Converters& converters);
void RegisterPaddedLayout(Converters& converters);
void RegisterPaddedMatrices(Converters& converters);
void RegisterPaddedOrdering(Converters& converters);
void RegisterPaddedPointwise(LiftingRegistry& padded);
void RegisterPaddedProducts(LiftingRegistry& padded);
void RegisterPaddedReductions(LiftingRegistry& padded);
void RegisterPaddedSlicing(Converters& converters);
void RegisterPaddedSources(Converters& converters);
void RegisterPaddedText(LiftingRegistry& padded);
void RegisterSuppression(Converters& converters);

inline void RegisterPaddedConverters(Converters& converters) {
  RegisterPaddedGathering(converters);
  RegisterPaddedImages(converters);
  RegisterPaddedJoining(converters);
  RegisterPaddedLayout(converters);
  RegisterPaddedMatrices(converters);
  RegisterPaddedOrdering(converters);
  RegisterPaddedPointwise(converters.padded);
  RegisterPaddedProducts(converters.padded);
  RegisterPaddedReductions(converters.padded);
  RegisterPaddedSlicing(converters);
  RegisterPaddedSources(converters);
  RegisterPaddedText(converters.padded);
  RegisterSuppression(converters);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_FAMILIES_H_
