// Running the batched body of a map.

#ifndef HOIST_VECTORIZATION_MAP_BODY_H_
#define HOIST_VECTORIZATION_MAP_BODY_H_

#include <vector>

#include "hoist/vectorization/engine.h"

namespace hoist {

// These add to `controls` the nodes that must have run when the map is done.

// One of `lengths`, with a check that they are all the same.
Value CommonLength(Builder& b, const std::vector<Value>& lengths,
                   std::vector<Node*>& controls);

// Emits `body`, whose results are declared to have `shapes` in each row. If it
// could fail on an empty batch where the map would not, it goes inside an If.
std::vector<Value> RunMapBody(Builder& b, const BatchedFunction& body,
                              Value rows, std::vector<Value> arguments,
                              const std::vector<Shape>& shapes,
                              std::vector<Node*>& controls);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAP_BODY_H_
