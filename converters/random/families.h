#ifndef HOIST_CONVERTERS_RANDOM_FAMILIES_H_
#define HOIST_CONVERTERS_RANDOM_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

inline void RegisterRandomConverters(ConverterRegistry&) {}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_RANDOM_FAMILIES_H_
