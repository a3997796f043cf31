#ifndef HOIST_CONVERTERS_MATH_FAMILIES_H_
#define HOIST_CONVERTERS_MATH_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterMatMul(ConverterRegistry& registry);
void RegisterPointwise(ConverterRegistry& registry);
void RegisterReductions(ConverterRegistry& registry);

inline void RegisterMathConverters(ConverterRegistry& registry) {
  RegisterMatMul(registry);
  RegisterPointwise(registry);
  RegisterReductions(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_MATH_FAMILIES_H_
