#ifndef HOIST_CONVERTERS_STRINGS_FAMILIES_H_
#define HOIST_CONVERTERS_STRINGS_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterLookup(LiftingRegistry& registry);
void RegisterParsing(LiftingRegistry& registry);
void RegisterText(LiftingRegistry& registry);

inline void RegisterStringConverters(LiftingRegistry& registry) {
  RegisterLookup(registry);
  RegisterParsing(registry);
  RegisterText(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_STRINGS_FAMILIES_H_
