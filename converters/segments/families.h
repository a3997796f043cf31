#ifndef HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_
#define HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterCounting(LiftingRegistry& registry);
void RegisterSegmentReductions(LiftingRegistry& registry);
void RegisterSparseTensors(LiftingRegistry& registry);

inline void RegisterSegmentConverters(LiftingRegistry& registry) {
  RegisterCounting(registry);
  RegisterSegmentReductions(registry);
  RegisterSparseTensors(registry);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_SEGMENTS_FAMILIES_H_
