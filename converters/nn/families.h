#ifndef HOIST_CONVERTERS_NN_FAMILIES_H_
#define HOIST_CONVERTERS_NN_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterActivations(ConverterRegistry& registry);
void RegisterConvolutions(ConverterRegistry& registry);
void RegisterDepthwise(ConverterRegistry& registry);
void RegisterLosses(ConverterRegistry& registry);
void RegisterNormalization(ConverterRegistry& registry);
void RegisterPooling(ConverterRegistry& registry);

inline void RegisterNnConverters(ConverterRegistry& registry) {
  RegisterActivations(registry);
  RegisterConvolutions(registry);
  RegisterDepthwise(registry);
  RegisterLosses(registry);
  RegisterNormalization(registry);
  RegisterPooling(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_NN_FAMILIES_H_
