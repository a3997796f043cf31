// How a region is run: in which of its ways, and how the graph finds that out.

#ifndef HOIST_VECTORIZATION_SCHEDULE_SCHEDULE_H_
#define HOIST_VECTORIZATION_SCHEDULE_SCHEDULE_H_

#include <optional>
#include <vector>

#include "absl/status/status.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/schedule/ways.h"

namespace hoist {

struct Schedule {
  // Converts the call to the region.
  absl::Status Convert(Lifting& c) const;

  Budget budget;
  // The graph takes the one that it expects to be the fastest.
  std::vector<Way> ways;
  // Gives each row's number of items, where only that can tell.
  std::optional<Way> lengths;
  // Gives whether a row may take the first way. If one may not, all take the
  // second.
  std::optional<Way> guard;
  // Without `lengths`, what stands for a size that has no symbol. If 0, the
  // largest that has one.
  double other_size = 0;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_SCHEDULE_H_
