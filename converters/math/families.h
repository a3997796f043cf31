#ifndef HOIST_CONVERTERS_MATH_FAMILIES_H_
#define HOIST_CONVERTERS_MATH_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterFourier(ConverterRegistry& registry);
void RegisterMatMul(ConverterRegistry& registry);
void RegisterOrdering(ConverterRegistry& registry);
void RegisterPointwise(ConverterRegistry& registry);
void RegisterReductions(ConverterRegistry& registry);
void RegisterSequences(ConverterRegistry& registry);

inline void RegisterMathConverters(ConverterRegistry& registry) {
  RegisterFourier(registry);
  RegisterMatMul(registry);
  RegisterOrdering(registry);
  RegisterPointwise(registry);
  RegisterReductions(registry);
  RegisterSequences(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_MATH_FAMILIES_H_
