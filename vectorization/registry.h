// A public include path.

#ifndef HOIST_VECTORIZATION_REGISTRY_H_
#define HOIST_VECTORIZATION_REGISTRY_H_

#include "hoist/vectorization/conversion/registry.h"  // IWYU pragma: export

#endif  // HOIST_VECTORIZATION_REGISTRY_H_
