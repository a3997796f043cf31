// A public include path.

#ifndef HOIST_VECTORIZATION_CONVERSION_H_
#define HOIST_VECTORIZATION_CONVERSION_H_

#include "hoist/vectorization/conversion/conversion.h"  // IWYU pragma: export

#endif  // HOIST_VECTORIZATION_CONVERSION_H_
