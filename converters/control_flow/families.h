#ifndef HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_

#include "hoist/vectorization/converters.h"

namespace hoist {

void RegisterIdentities(Converters& converters);

inline void RegisterControlFlowConverters(Converters& converters) {
  RegisterIdentities(converters);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
