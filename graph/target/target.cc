#include "hoist/graph/target/target.h"

#include "hoist/graph/target/kernel_limits.h"

namespace hoist {

const Target& Target::Stock() {
  static constexpr Target kStock{.check_legal = CheckKernelLimits};
  return kStock;
}

}  // namespace hoist
