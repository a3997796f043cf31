#ifndef HOIST_CONVERTERS_LINALG_FAMILIES_H_
#define HOIST_CONVERTERS_LINALG_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterDecompositions(ConverterRegistry& registry);
void RegisterProducts(ConverterRegistry& registry);
void RegisterSolvers(ConverterRegistry& registry);

inline void RegisterLinalgConverters(ConverterRegistry& registry) {
  RegisterDecompositions(registry);
  RegisterProducts(registry);
  RegisterSolvers(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_LINALG_FAMILIES_H_
