#ifndef HOIST_KERNELS_PARALLEL_H_
#define HOIST_KERNELS_PARALLEL_H_

#include <cstddef>

#include "absl/functional/function_ref.h"

namespace hoist {

// The number of cores that this process may run on, or `limit` if that is
// positive and lower.
int ThreadsWithin(int limit);

// Calls `work` once for each number below `count`, on this thread and on up to
// `helpers` others. While those serve another caller, it goes on alone.
void ParallelFor(size_t count, int helpers,
                 absl::FunctionRef<void(size_t)> work);

}  // namespace hoist

#endif  // HOIST_KERNELS_PARALLEL_H_
