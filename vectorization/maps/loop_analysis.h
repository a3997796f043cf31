// Telling from its data flow whether a While is a map.

#ifndef HOIST_VECTORIZATION_MAPS_LOOP_ANALYSIS_H_
#define HOIST_VECTORIZATION_MAPS_LOOP_ANALYSIS_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// A While that counts from 0 up to a limit, stores item i of some lists in
// iteration i, and carries nothing else from one iteration to the next.
struct MapLoop {
  enum class Role : uint8_t { kCounter, kInvariant, kOutput };

  // For each carry.
  std::vector<Role> roles;
  // From the carries to limits on the counter, of which the lowest ends the
  // loop.
  Graph limits;
  // The body, with its types. For an output, its result is the item it stores.
  Graph body;
  // Whether a list grows when an item is stored past its end.
  std::vector<bool> grows;
};

// `loop` must have its types. An error says why it is no map.
absl::StatusOr<MapLoop> AnalyzeLoop(Module& module, const Node& loop);

// Whether `loop` works on rows at all: it reads or stores row i in iteration i,
// and at most gathers results besides. Any map does.
bool WorksOnRows(Module& module, const Node& loop);

// Prunes `function`, its parameters too. Returns where those that remain were.
std::vector<int> KeepUsedParameters(Graph& function);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_MAPS_LOOP_ANALYSIS_H_
