// Finding the converter of one node, running it and checking what it returns.

#ifndef HOIST_VECTORIZATION_NODE_CONVERTER_H_
#define HOIST_VECTORIZATION_NODE_CONVERTER_H_

#include "absl/status/status.h"
#include "hoist/vectorization/conversion_state.h"

namespace hoist {

// Fills in the outputs of `state`, or says why not. After a failure the caller
// removes what was added to `graph`.
absl::Status ConvertNode(Graph& graph, ConversionState& state);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_NODE_CONVERTER_H_
