#include "hoist/kernels/rows/tensor_memory.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace hoist::rows {
namespace {

// Each copy doubles what is there.
void Repeat(const std::byte* row, int64_t bytes, int64_t times, std::byte* to) {
  if (bytes == sizeof(uint32_t)) {
    std::fill_n(reinterpret_cast<uint32_t*>(to), times,
                *reinterpret_cast<const uint32_t*>(row));
    return;
  }
  std::copy_n(row, bytes, to);
  for (int64_t done = bytes; done < times * bytes; done *= 2)
    std::copy_n(to, std::min(done, times * bytes - done), to + done);
}

}  // namespace

void TensorMemory::Broadcast(absl::Span<const int64_t> own,
                             absl::Span<const int64_t> all) {
  int64_t stride = 1;
  for (size_t back = 1; back <= all.size(); ++back) {
    const int64_t count = all[all.size() - back];
    const bool repeats = back > own.size() || own[own.size() - back] == 1;
    if (count == 1) continue;
    if (!runs_.empty() && (runs_.back().stride == 0) == repeats) {
      runs_.back().count *= count;
    } else {
      runs_.push_back({count, repeats ? 0 : stride});
    }
    if (!repeats) stride *= count;
  }
}

std::byte* TensorMemory::Stage(int64_t first, int64_t count,
                               std::byte* staging) const {
  const Run inner = runs_.front();
  for (int64_t done = 0; done < count;) {
    int64_t row = 0;
    int64_t rest = first + done;
    const int64_t length =
        std::min(count - done, inner.count - rest % inner.count);
    for (const Run& run : runs_) {
      row += rest % run.count * run.stride;
      rest /= run.count;
    }
    std::byte* const from = first_ + row * row_bytes_;
    if (inner.stride == 0) {
      Repeat(from, row_bytes_, length, staging + done * row_bytes_);
    } else if (length < count) {
      std::copy_n(from, length * row_bytes_, staging + done * row_bytes_);
    } else {
      return from;
    }
    done += length;
  }
  return staging;
}

}  // namespace hoist::rows
