// What a function takes, row by row and batched.

#ifndef HOIST_VECTORIZATION_SCHEDULE_ESTIMATE_H_
#define HOIST_VECTORIZATION_SCHEDULE_ESTIMATE_H_

#include <functional>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

// Does to a batched graph what later passes will do to save memory. Returns
// whether that is anything.
using Anticipation = std::function<bool(Graph&)>;

// These two leave out the functions that the graph runs. Their symbols are
// those of its parameters.
Cost OwnCostByRow(Module& module, const Graph& source);
Cost OwnCostBatched(Module& module, const BatchedFunction& function,
                    const Anticipation& anticipate);

// Adds what `node` of the source spends in `callee`, to both of the costs.
void AddCallee(const CostModel& costs, const Node& node,
               const BatchedFunction& callee, BatchedFunction& function);

// Those of one row on its way in and out, which the loop holds too.
Amount BytesAtEdge(const BatchedFunction& function);

// The nanoseconds for each row of a loop of that kind around the source.
Amount TimeInLoop(const CostModel& costs, const BatchedFunction& function,
                  LoopKind kind);

// For the report. `function` is the body of a map.
Estimate EstimateOf(const CostModel& costs, const BatchedFunction& function);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_ESTIMATE_H_
