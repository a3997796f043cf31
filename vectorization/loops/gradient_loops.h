// The gradient of a loop is another loop. The first pushes what the second
// needs on lists, which that pops. If the first is a map, the second can take
// each item by its row, or compute it again, and so be a map too.

#ifndef HOIST_VECTORIZATION_LOOPS_GRADIENT_LOOPS_H_
#define HOIST_VECTORIZATION_LOOPS_GRADIENT_LOOPS_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Whether `loop` takes a list straight from another While.
bool TakesListFromLoop(const Node& loop);

// Takes the pops out of `map`, whose limits have been found. `analyze` gives
// the map that another loop of `graph` is.
absl::Status ReplacePops(
    Module& module, const Graph& graph, Node& loop, MapLoop& map,
    absl::FunctionRef<absl::StatusOr<MapLoop>(Node&)> analyze);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_GRADIENT_LOOPS_H_
