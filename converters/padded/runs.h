// Taking from each row runs of items of their own lengths.

#ifndef HOIST_CONVERTERS_PADDED_RUNS_H_
#define HOIST_CONVERTERS_PADDED_RUNS_H_

#include <vector>

#include "hoist/converters/irregular/sizes.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

struct RunSource {
  // If it is shared, it has only one row, which stands for all.
  Padded tensor;
  bool is_shared = false;
};

struct AxisRun {
  int axis;
  Run run;
};

// Whether input 0 is uniform, and too large to be copied for each row.
bool StaysShared(const Lifting& c);

// The items of `runs`, which must all exist and be in order of axis. Nothing
// else is copied from a shared source.
Padded TakeRuns(Lifting& c, const RunSource& source,
                const std::vector<AxisRun>& runs);

// The same for one run along axis 0 of a source that is not padded.
Packed PackRun(Lifting& c, const RunSource& source, const Run& run);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_PADDED_RUNS_H_
