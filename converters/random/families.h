#ifndef HOIST_CONVERTERS_RANDOM_FAMILIES_H_
#define HOIST_CONVERTERS_RANDOM_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterStatefulRandom(LiftingRegistry& registry);
void RegisterStatelessRandom(LiftingRegistry& registry);

inline void RegisterRandomConverters(LiftingRegistry& registry) {
  RegisterStatefulRandom(registry);
  RegisterStatelessRandom(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_RANDOM_FAMILIES_H_
