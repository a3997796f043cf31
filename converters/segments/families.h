#ifndef HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_
#define HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

void RegisterCounting(ConverterRegistry& registry);
void RegisterSegmentReductions(ConverterRegistry& registry);
void RegisterSparseTensors(ConverterRegistry& registry);

inline void RegisterSegmentConverters(ConverterRegistry& registry) {
  RegisterCounting(registry);
  RegisterSegmentReductions(registry);
  RegisterSparseTensors(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_
