// A public include path.

#ifndef HOIST_CONVERTERS_COMMON_H_
#define HOIST_CONVERTERS_COMMON_H_

#include "hoist/converters/common/rules.h"  // IWYU pragma: export

#endif  // HOIST_CONVERTERS_COMMON_H_
