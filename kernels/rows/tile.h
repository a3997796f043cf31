// One thread's share of a run: its scratch, and the walk over a plan's steps.

#ifndef HOIST_KERNELS_ROWS_TILE_H_
#define HOIST_KERNELS_ROWS_TILE_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/kernels/rows/format/program.h"
#include "hoist/kernels/rows/plan.h"
#include "hoist/kernels/rows/tensor_memory.h"
#include "hwy/aligned_allocator.h"

namespace hoist::rows {

using Seconds = std::chrono::duration<double>;

class Tile {
 public:
  // It gives up on rows that loop for longer than `patience`.
  Tile(const Program& program, const Plan& plan,
       absl::Span<const TensorMemory> tensors, Seconds patience);

  // Runs the body on the rows from `first` up to `end`, a tile at a time.
  absl::Status Run(int64_t first, int64_t end);

 private:
  std::byte* At(const Address& address) const {
    return bases_[address.base] + address.offset;
  }
  absl::Status Walk(const std::vector<Step>& steps, int64_t first, int rows);
  void RunNested(const Step& step, int rows) const;
  absl::Status Failure(const Step& step, int64_t first, int rows) const;

  const Program& program_;
  const Plan& plan_;
  const absl::Span<const TensorMemory> tensors_;
  const Seconds patience_;
  const hwy::AlignedFreeUniquePtr<std::byte[]> scratch_;
  absl::InlinedVector<std::byte*, 32> bases_;
  // For each tensor. It lies after the scratch.
  absl::InlinedVector<std::byte*, 32> staging_;
};

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_TILE_H_
