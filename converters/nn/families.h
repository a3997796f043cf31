#ifndef HOIST_CONVERTERS_NN_FAMILIES_H_
#define HOIST_CONVERTERS_NN_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterActivations(ConverterRegistry& registry);

inline void RegisterNnConverters(ConverterRegistry& registry) {
  RegisterActivations(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_NN_FAMILIES_H_
