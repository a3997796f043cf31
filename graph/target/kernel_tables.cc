#include "hoist/graph/target/kernel.h"

namespace hoist {

Kernels GpuKernels() {
  using enum DType;
  static constexpr Kernel kTable[] = {
#include "hoist/graph/target/gpu_kernels.inc"
  };
  return kTable;
}

Kernels XlaKernels() {
  using enum DType;
  static constexpr Kernel kTable[] = {
#include "hoist/graph/target/xla_kernels.inc"
  };
  return kTable;
}

Kernels TfLiteKernels() {
  using enum DType;
  using enum Kernel::UnknownSizes;
  static constexpr Kernel kTable[] = {
#include "hoist/graph/target/tflite_kernels.inc"
  };
  return kTable;
}

Kernels OnnxKernels() {
  using enum DType;
  using enum Kernel::UnknownSizes;
  static constexpr Kernel kTable[] = {
#include "hoist/graph/target/onnx_kernels.inc"
  };
  return kTable;
}

}  // namespace hoist
