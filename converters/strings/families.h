#ifndef HOIST_CONVERTERS_STRINGS_FAMILIES_H_
#define HOIST_CONVERTERS_STRINGS_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

inline void RegisterStringConverters(ConverterRegistry&) {}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_STRINGS_FAMILIES_H_
