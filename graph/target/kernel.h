// The kernels of a target, as tools/targets/generate.py writes them down.

#ifndef HOIST_GRAPH_TARGET_KERNEL_H_
#define HOIST_GRAPH_TARGET_KERNEL_H_

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

class DTypeSet {
 public:
  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> dtypes) {
    for (const DType dtype : dtypes) bits_ |= 1U << static_cast<int>(dtype);
  }

  bool Contains(DType dtype) const {
    const auto bit = static_cast<unsigned>(dtype);
    return bit < 32 && (bits_ >> bit & 1) != 0;
  }

 private:
  uint32_t bits_ = 0;
};

struct Kernel {
  struct Types {
    std::string_view attr;
    DTypeSet allowed;
  };

  // Which sizes of its tensors may be unknown: kRows means along axis 0.
  enum class UnknownSizes : uint8_t { kAny, kRows, kNone };

  struct Limits {
    // If not 0, ranks must also be known.
    int max_rank = 0;
    UnknownSizes unknown_sizes = UnknownSizes::kAny;
    // A bit for each argument.
    uint32_t constant_inputs = 0;
    // Whether it fails or is wrong on an empty batch.
    bool needs_rows = false;
  };

  std::string_view op;
  // An attr that is not listed may have any type.
  Types types[5];
  Limits limits;
};

// In order of op. An op may have several.
using Kernels = absl::Span<const Kernel>;

Kernels GpuKernels();
Kernels XlaKernels();
Kernels TfLiteKernels();
Kernels OnnxKernels();

Kernels KernelsOf(Kernels all, std::string_view op);

// The one that runs `node`. An error completes "the target ...".
absl::StatusOr<const Kernel*> FindKernel(Kernels all, const Node& node);

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_KERNEL_H_
