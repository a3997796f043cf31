#ifndef HOIST_CONVERTERS_RANDOM_FAMILIES_H_
#define HOIST_CONVERTERS_RANDOM_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterStatefulRandom(ConverterRegistry& registry);
void RegisterStatelessRandom(ConverterRegistry& registry);

inline void RegisterRandomConverters(ConverterRegistry& registry) {
  RegisterStatefulRandom(registry);
  RegisterStatelessRandom(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_RANDOM_FAMILIES_H_
