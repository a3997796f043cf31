#ifndef HOIST_VECTORIZATION_RECURRENCES_RECURRENCE_H_
#define HOIST_VECTORIZATION_RECURRENCES_RECURRENCE_H_

#include <optional>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/loops/counters.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// A While that carries state, whose number of iterations is known when it
// starts, and that has work which needs nothing from an earlier iteration.
struct Recurrence {
  // Null unless some of that work is worth hoisting. `node` must have its
  // types.
  static std::optional<Recurrence> Of(Module& module, Node& node);

  MapLoop loop;
  Steps steps;
  // The carry that counts the iterations from 0.
  int counter = 0;
  // From the inputs of the While to limits on the iterations.
  Graph trips;
  // Of the body. Each depends on the iteration, and on no state.
  std::vector<Value> row_values;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_RECURRENCES_RECURRENCE_H_
