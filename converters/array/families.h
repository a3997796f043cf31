#ifndef HOIST_CONVERTERS_ARRAY_FAMILIES_H_
#define HOIST_CONVERTERS_ARRAY_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterBlocks(ConverterRegistry& registry);
void RegisterDiagonals(ConverterRegistry& registry);
void RegisterFilling(ConverterRegistry& registry);
void RegisterGathering(ConverterRegistry& registry);
void RegisterLayout(ConverterRegistry& registry);
void RegisterPadding(ConverterRegistry& registry);
void RegisterPermuting(ConverterRegistry& registry);
void RegisterShapes(ConverterRegistry& registry);
void RegisterSlicing(ConverterRegistry& registry);
void RegisterStacking(ConverterRegistry& registry);

inline void RegisterArrayConverters(ConverterRegistry& registry) {
  RegisterBlocks(registry);
  RegisterDiagonals(registry);
  RegisterFilling(registry);
  RegisterGathering(registry);
  RegisterLayout(registry);
  RegisterPadding(registry);
  RegisterPermuting(registry);
  RegisterShapes(registry);
  RegisterSlicing(registry);
  RegisterStacking(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_ARRAY_FAMILIES_H_
