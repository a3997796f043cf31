// Taking from each row a run of items of its own length.

#ifndef HOIST_CONVERTERS_PADDED_RUNS_H_
#define HOIST_CONVERTERS_PADDED_RUNS_H_

#include <cstdint>

#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

struct RunSource {
  // It has the rows along axis 0; if it is shared, only one that stands for
  // all.
  Value value;
  bool is_shared;
  // Of a row.
  int axis;
};

// Whether input 0 is uniform, and too large to be copied for each row.
bool StaysShared(const Lifting& c);

// `count` items from `first` on, which must all exist. Each has a number for
// each row, or one for all. Nothing else is copied from a large source.
Lifted TakeRun(Lifting& c, const RunSource& source, Value first, Value count,
               int64_t stride = 1);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_RUNS_H_
