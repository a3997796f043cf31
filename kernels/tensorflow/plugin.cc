// Gives TensorFlow Hoist's ops and kernels, when it is loaded.

#include <iostream>

#include "hoist/kernels/tensorflow/row_op.h"
#include "hoist/kernels/tensorflow/runtime.h"
#include "hoist/kernels/tensorflow/unary_op.h"

namespace hoist::tf {
namespace {

// Loading the library is all that tf.load_library() does.
[[maybe_unused]] const bool kRegistered = [] {
  if (Api().missing() != nullptr) {
    std::cerr << "Hoist's kernels are not in use: this process has no "
              << Api().missing() << ". Load TensorFlow first.\n";
    return false;
  }
  RegisterUnaryKernels();
  RegisterRowsOp("HoistRows");
  RegisterTimedRowsOp("HoistTimedRows");
  return true;
}();

}  // namespace
}  // namespace hoist::tf
