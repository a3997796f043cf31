#ifndef HOIST_CONVERTERS_STRINGS_FAMILIES_H_
#define HOIST_CONVERTERS_STRINGS_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterLookup(ConverterRegistry& registry);
void RegisterParsing(ConverterRegistry& registry);
void RegisterText(ConverterRegistry& registry);

inline void RegisterStringConverters(ConverterRegistry& registry) {
  RegisterLookup(registry);
  RegisterParsing(registry);
  RegisterText(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_STRINGS_FAMILIES_H_
