// Where the scratch buffers of a program lie. Those that are never needed at
// the same time share their place, so that a tile stays in the cache.

#ifndef HOIST_KERNELS_ROWS_FORMAT_SCRATCH_H_
#define HOIST_KERNELS_ROWS_FORMAT_SCRATCH_H_

#include <cstdint>
#include <vector>

#include "hoist/kernels/rows/format/program.h"

namespace hoist::rows {

// A word is four bytes in each lane.
struct ScratchLayout {
  // By buffer, among the words of its own space.
  std::vector<int64_t> first_word;
  int64_t row_words = 0;
  int64_t uniform_words = 0;
};

ScratchLayout LayOutScratch(const Program& program);

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_FORMAT_SCRATCH_H_
