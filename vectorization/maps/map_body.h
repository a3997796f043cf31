// Running the batched body of a map.

#ifndef HOIST_VECTORIZATION_MAPS_MAP_BODY_H_
#define HOIST_VECTORIZATION_MAPS_MAP_BODY_H_

#include <vector>

#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

// These add to `controls` the nodes that must have run when the map is done.

// One of `lengths`, with a check that they are all the same.
Value CommonLength(Builder& b, const std::vector<Value>& lengths,
                   std::vector<Node*>& controls);

// Emits `body`, whose results are declared to have `shapes` in each row, for a
// batch that is not empty. The first argument is the number of rows.
std::vector<Value> InlineMapBody(Builder& b, const BatchedFunction& body,
                                 const std::vector<Value>& arguments,
                                 const std::vector<Shape>& shapes,
                                 std::vector<Node*>& controls);

// The same for any batch: if the body could fail on an empty one where the map
// would not, it goes inside an If. Where one of `run_time_shapes` is not null,
// it declares a shape as the `element_shape` of a list does.
std::vector<Value> RunMapBody(Builder& b, const BatchedFunction& body,
                              Value rows, std::vector<Value> arguments,
                              const std::vector<Shape>& shapes,
                              std::vector<Node*>& controls,
                              const std::vector<Value>& run_time_shapes = {});

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_MAP_BODY_H_
