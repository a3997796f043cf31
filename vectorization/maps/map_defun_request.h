#ifndef HOIST_VECTORIZATION_MAPS_MAP_DEFUN_REQUEST_H_
#define HOIST_VECTORIZATION_MAPS_MAP_DEFUN_REQUEST_H_

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

// The number of inputs that the MapDefun `node` slices; the rest it passes
// whole.
int SlicedInputs(const Node& node);

// What its function is to be batched for.
absl::StatusOr<BatchRequest> MapDefunRequest(const Node& node);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_MAP_DEFUN_REQUEST_H_
