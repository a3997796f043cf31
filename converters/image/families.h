#ifndef HOIST_CONVERTERS_IMAGE_FAMILIES_H_
#define HOIST_CONVERTERS_IMAGE_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterColors(LiftingRegistry& registry);
void RegisterGeometry(LiftingRegistry& registry);

inline void RegisterImageConverters(LiftingRegistry& registry) {
  RegisterColors(registry);
  RegisterGeometry(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_IMAGE_FAMILIES_H_
