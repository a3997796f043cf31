// For conversion.cc and lifting.cc only.

#ifndef HOIST_VECTORIZATION_CONVERSION_CONVERSION_STATE_H_
#define HOIST_VECTORIZATION_CONVERSION_CONVERSION_STATE_H_

#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

struct Conversion::State : Site {
  Converted result;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_CONVERSION_STATE_H_
