// Telling from its data flow whether a While is a map.

#ifndef HOIST_VECTORIZATION_LOOPS_LOOP_ANALYSIS_H_
#define HOIST_VECTORIZATION_LOOPS_LOOP_ANALYSIS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// Any While, with its counters and invariants found, and its whole condition
// for its limits.
absl::StatusOr<MapLoop> OpenLoop(Module& module, Node& loop);

// `loop` of `graph` must have its types. An error says why it is no map.
absl::StatusOr<MapLoop> AnalyzeLoop(Module& module, const Graph& graph,
                                    Node& loop);

// Whether `loop` works on rows at all: it reads or stores row i in iteration i,
// and at most gathers results besides. Any map does.
bool WorksOnRows(Module& module, const Graph& graph, Node& loop);

// Prunes `function`, its parameters too. Returns where those that remain were.
std::vector<int> KeepUsedParameters(Graph& function);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_LOOP_ANALYSIS_H_
