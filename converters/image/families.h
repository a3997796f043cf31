#ifndef HOIST_CONVERTERS_IMAGE_FAMILIES_H_
#define HOIST_CONVERTERS_IMAGE_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterColors(ConverterRegistry& registry);
void RegisterGeometry(ConverterRegistry& registry);

inline void RegisterImageConverters(ConverterRegistry& registry) {
  RegisterColors(registry);
  RegisterGeometry(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_IMAGE_FAMILIES_H_
