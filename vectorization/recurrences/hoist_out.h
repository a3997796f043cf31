#ifndef HOIST_VECTORIZATION_RECURRENCES_HOIST_OUT_H_
#define HOIST_VECTORIZATION_RECURRENCES_HOIST_OUT_H_

#include "absl/status/status.h"
#include "hoist/vectorization/engine/engine.h"
#include "hoist/vectorization/reasons/report.h"
#include "hoist/vectorization/recurrences/recurrence.h"

namespace hoist {

// Computes the row values of all iterations before `loop`, which gets a further
// carry for each. Adds the nodes that have moved to `report`. After a failure
// the graph is as it was.
absl::Status HoistOut(Engine& engine, Graph& graph, Node& loop,
                      Recurrence recurrence, LoopReport& report);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_RECURRENCES_HOIST_OUT_H_
