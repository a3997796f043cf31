#ifndef HOIST_VECTORIZATION_CONVERTERS_H_
#define HOIST_VECTORIZATION_CONVERTERS_H_

#include "hoist/vectorization/registry.h"

namespace hoist {

// Converters, by what differs between rows in the inputs of a node.
struct Converters {
  // Only the elements of tensors.
  ConverterRegistry tensors;
  // A list or an optional.
  ConverterRegistry variants;
  // The size of a tensor.
  ConverterRegistry padded;
  // Only elements, but they decide the size of the result. These are tried if
  // `tensors` has no converter for the op, or one that declines.
  ConverterRegistry padded_sources;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERTERS_H_
