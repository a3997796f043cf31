#ifndef HOIST_CONVERTERS_ARRAY_FAMILIES_H_
#define HOIST_CONVERTERS_ARRAY_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterBlocks(LiftingRegistry& registry);
void RegisterDiagonals(LiftingRegistry& registry);
void RegisterFilling(LiftingRegistry& registry);
void RegisterGathering(LiftingRegistry& registry);
void RegisterLayout(LiftingRegistry& registry);
void RegisterPadding(LiftingRegistry& registry);
void RegisterPermuting(LiftingRegistry& registry);
void RegisterShapes(LiftingRegistry& registry);
void RegisterSlicing(LiftingRegistry& registry);
void RegisterStacking(LiftingRegistry& registry);

inline void RegisterArrayConverters(LiftingRegistry& registry) {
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
