#ifndef HOIST_CONVERTERS_MATH_FAMILIES_H_
#define HOIST_CONVERTERS_MATH_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterFourier(LiftingRegistry& registry);
void RegisterMatMul(LiftingRegistry& registry);
void RegisterOrdering(LiftingRegistry& registry);
void RegisterPointwise(LiftingRegistry& registry);
void RegisterReductions(LiftingRegistry& registry);
void RegisterSequences(LiftingRegistry& registry);

inline void RegisterMathConverters(LiftingRegistry& registry) {
  RegisterFourier(registry);
  RegisterMatMul(registry);
  RegisterOrdering(registry);
  RegisterPointwise(registry);
  RegisterReductions(registry);
  RegisterSequences(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_MATH_FAMILIES_H_
