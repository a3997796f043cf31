// The integers that a loop counts with.

#ifndef HOIST_VECTORIZATION_LOOPS_COUNTERS_H_
#define HOIST_VECTORIZATION_LOOPS_COUNTERS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "hoist/vectorization/loops/map_loop.h"

namespace hoist {

// For each carry, what every iteration adds to it. Null if it is no counter and
// no invariant.
using Steps = std::vector<std::optional<int64_t>>;

std::optional<int64_t> StepOf(const Graph& body, int carry);
Steps StepsOf(const MapLoop& map);

// Turns `condition` from that of the loop into limits on its iterations. Fails
// unless it only compares counters with invariants.
absl::Status FindLimits(Module& module, const MapLoop& map, const Steps& steps,
                        Graph& condition);

// Makes the body compute every counter from the row. It then takes the carry
// itself for a sum of steps.
absl::Status DeriveCounters(Module& module, const Steps& steps, MapLoop& map);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_COUNTERS_H_
