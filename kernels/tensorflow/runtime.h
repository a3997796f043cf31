// What Hoist's kernels share of the TensorFlow that runs them.

#ifndef HOIST_KERNELS_TENSORFLOW_RUNTIME_H_
#define HOIST_KERNELS_TENSORFLOW_RUNTIME_H_

#include <atomic>

#include "absl/status/status.h"
#include "hoist/kernels/tensorflow/c_api.h"

namespace hoist::tf {

// Of the TensorFlow that was loaded before the first call, or else that is
// linked into the program.
const KernelApi& Api();

void Fail(Construction* construction, const absl::Status& error);
void Fail(Context* context, const absl::Status& error);

// Returns whether `status` is OK, and otherwise makes the op fail.
bool Check(Context* context, Status* status);

// The most threads that a kernel may use; 0 for any number. Each kernel has one
// of these.
class ThreadLimit {
 public:
  int In(Context* context);

 private:
  // Negative until a step has told.
  std::atomic<int> threads_ = -1;
};

// The same, given `intra_op_parallelism_threads`.
int ThreadLimitFor(int configured);

}  // namespace hoist::tf

#endif  // HOIST_KERNELS_TENSORFLOW_RUNTIME_H_
