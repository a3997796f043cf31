#ifndef HOIST_CONVERTERS_BUILTIN_H_
#define HOIST_CONVERTERS_BUILTIN_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

// All of Hoist's own converters.
const Converters& BuiltinConverters();

}  // namespace hoist

#endif  // HOIST_CONVERTERS_BUILTIN_H_
