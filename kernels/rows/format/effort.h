// Rough times of row programs, for choosing tiles, threads and what to compile.

#ifndef HOIST_KERNELS_ROWS_FORMAT_EFFORT_H_
#define HOIST_KERNELS_ROWS_FORMAT_EFFORT_H_

#include "absl/types/span.h"
#include "hoist/kernels/rows/format/program.h"

namespace hoist::rows {

// With each instruction counted as often as it is likely to run.
struct Effort {
  // For one pack of rows, in cycles of a core with AVX-512.
  double cycles = 0;
  // Those of the cycles in which rows only enter or leave the tile.
  double transfer_cycles = 0;
  // The number of instructions, each of which is dispatched once for a tile.
  double steps = 0;
};

// Of `instructions`, which are part of `program`.
Effort EffortOf(const Program& program,
                absl::Span<const Instruction> instructions);

// Whether a tile may take seconds, or for ever.
bool MayRunLong(const Program& program);

// The seconds that a tile of such a program gets at first. If one takes longer,
// the caller can stop, or start again with twice as many.
inline constexpr double kFirstPatience = 1;

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_FORMAT_EFFORT_H_
