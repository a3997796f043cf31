// Regions as functions of their own.

#ifndef HOIST_VECTORIZATION_SCHEDULE_OUTLINE_H_
#define HOIST_VECTORIZATION_SCHEDULE_OUTLINE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/rewrite/copier.h"
#include "hoist/vectorization/conversion/parts.h"
#include "hoist/vectorization/schedule/regions.h"

namespace hoist {

// A copy of a region, which has the name of the body that it is from.
struct Excerpt {
  Excerpt(Module& module, const Graph& source, const Region& region);
  Excerpt(const Excerpt&) = delete;
  Excerpt& operator=(const Excerpt&) = delete;

  // Makes it compute only `result`, without any check.
  void Keep(Value result);

  Graph graph;
  // Finds the copies.
  Copier copier;
};

// A region, and what is to convert the call to it.
struct ScheduledRegion {
  Region region;
  Part part;
};

// A copy of the trial's source, with a call in the place of each region.
// `directions` were for the source, and are then for the copy.
absl::StatusOr<Graph> Outline(Module& module, const Trial& trial,
                              std::vector<ScheduledRegion> regions,
                              Directions& directions);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_OUTLINE_H_
