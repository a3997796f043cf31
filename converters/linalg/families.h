#ifndef HOIST_CONVERTERS_LINALG_FAMILIES_H_
#define HOIST_CONVERTERS_LINALG_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterDecompositions(LiftingRegistry& registry);
void RegisterProducts(LiftingRegistry& registry);
void RegisterSolvers(LiftingRegistry& registry);

inline void RegisterLinalgConverters(LiftingRegistry& registry) {
  RegisterDecompositions(registry);
  RegisterProducts(registry);
  RegisterSolvers(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_LINALG_FAMILIES_H_
