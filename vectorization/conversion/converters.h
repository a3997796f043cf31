#ifndef HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_
#define HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_

#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/registry.h"

namespace hoist {

using LiftingRegistry = Registry<LiftingConverter>;

// Converters, by what differs between rows in the inputs of a node.
struct Converters {
  // Only the elements of tensors.
  LiftingRegistry tensors;
  // A list or an optional.
  LiftingRegistry variants;
  // The size of a tensor, by its form.
  LiftingRegistry padded;
  LiftingRegistry packed;
  // Only elements, but they decide the size of the result. These are tried if
  // `tensors` has no converter for the op, or one that declines.
  LiftingRegistry padded_sources;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_
