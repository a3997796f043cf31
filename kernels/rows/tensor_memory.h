// Where the rows of a tile find a buffer that is no scratch.

#ifndef HOIST_KERNELS_ROWS_TENSOR_MEMORY_H_
#define HOIST_KERNELS_ROWS_TENSOR_MEMORY_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace hoist::rows {

class TensorMemory {
 public:
  // `row_bytes` is 0 unless it has rows.
  TensorMemory(const void* first, int64_t row_bytes)
      : first_(static_cast<std::byte*>(const_cast<void*>(first))),
        row_bytes_(row_bytes) {}

  // Says that its rows lie along axes of the sizes `own`, which broadcast to
  // the different sizes `all`.
  void Broadcast(absl::Span<const int64_t> own, absl::Span<const int64_t> all);

  // The memory that Rows() needs for so many.
  int64_t StagingBytes(int64_t count) const {
    return runs_.empty() ? 0 : count * row_bytes_;
  }

  // `count` rows from `first` on, one after the other.
  std::byte* Rows(int64_t first, int64_t count, std::byte* staging) const {
    return runs_.empty() ? first_ + first * row_bytes_
                         : Stage(first, count, staging);
  }

 private:
  struct Run {
    int64_t count;
    // In its own rows; 0 where it repeats.
    int64_t stride;
  };

  std::byte* Stage(int64_t first, int64_t count, std::byte* staging) const;

  std::byte* first_;
  int64_t row_bytes_;
  // Innermost first. Empty unless it is broadcast.
  std::vector<Run> runs_;
};

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_TENSOR_MEMORY_H_
