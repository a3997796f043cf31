#include "hoist/kernels/rows/format/program.h"

#include <cstdint>
#include <functional>
#include <numeric>

namespace hoist::rows {

int64_t Product(absl::Span<const int64_t> sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), int64_t{1},
                         std::multiplies<>());
}

Sizes DenseStrides(absl::Span<const int64_t> shape) {
  Sizes strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(),
                      int64_t{1}, std::multiplies<>());
  return strides;
}

Reach ReachOf(const View& view, absl::Span<const int64_t> shape) {
  Reach reach{view.offset, view.offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const int64_t span = (shape[axis] - 1) * view.strides[axis];
    (span < 0 ? reach.low : reach.high) += span;
  }
  return reach;
}

}  // namespace hoist::rows
