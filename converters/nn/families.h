#ifndef HOIST_CONVERTERS_NN_FAMILIES_H_
#define HOIST_CONVERTERS_NN_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterActivations(LiftingRegistry& registry);
void RegisterConvolutions(LiftingRegistry& registry);
void RegisterDepthwise(LiftingRegistry& registry);
void RegisterLosses(LiftingRegistry& registry);
void RegisterNormalization(LiftingRegistry& registry);
void RegisterPooling(LiftingRegistry& registry);

inline void RegisterNnConverters(LiftingRegistry& registry) {
  RegisterActivations(registry);
  RegisterConvolutions(registry);
  RegisterDepthwise(registry);
  RegisterLosses(registry);
  RegisterNormalization(registry);
  RegisterPooling(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_NN_FAMILIES_H_
