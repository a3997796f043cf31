#ifndef HOIST_KERNELS_ROWS_FORMAT_VALIDATE_H_
#define HOIST_KERNELS_ROWS_FORMAT_VALIDATE_H_

#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "hoist/kernels/rows/format/program.h"

namespace hoist::rows {

// Within these, an index into a tile fits an int32.
inline constexpr int kMostPacks = 16;
inline constexpr int64_t kMostScratchCells = 1 << 18;
inline constexpr int64_t kMostRowCells = 1 << 23;
inline constexpr int64_t kMostSharedCells = (int64_t{1} << 31) - 1;

inline constexpr int kMostAxes = 12;
inline constexpr int kMostInstructions = 1 << 15;
// In the shape of an instruction.
inline constexpr int64_t kMostPlaces = 1 << 24;

// Whether the shape has from 1 to `most` cells, and not too many axes.
bool IsWithin(const Sizes& shape, int64_t most);

// What is wrong with the instruction by itself; empty if nothing is. The
// buffers of `program` are valid.
std::string_view FaultOf(const Program& program,
                         const Instruction& instruction);

// A valid program touches only its own buffers, and writes all of its outputs.
// Every number in it fits an int32.
absl::Status Validate(const Program& program);

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_FORMAT_VALIDATE_H_
