// Decides how each region of a body is run.

#ifndef HOIST_VECTORIZATION_SCHEDULE_PLANNER_H_
#define HOIST_VECTORIZATION_SCHEDULE_PLANNER_H_

#include <functional>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/vectorization/schedule/outline.h"
#include "hoist/vectorization/schedule/trial.h"
#include "hoist/vectorization/schedule/ways.h"

namespace hoist {

// Batches a function as a whole.
using BatchWhole =
    std::function<absl::StatusOr<std::unique_ptr<BatchedFunction>>(
        const Graph&, const BatchRequest&)>;

// Without either, the trial can stand.
struct Plan {
  // The nodes that are faster in their loop.
  Forced stays;
  // Whether some of those are so because their rows are large.
  bool keeps_large_rows = false;
  // In order.
  std::vector<ScheduledRegion> regions;
};

Plan PlanRegions(Module& module, const Trial& trial, const Budget& budget,
                 const BatchWhole& batch);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_PLANNER_H_
