// A row program for one size of tile, with every loop chosen and every address
// worked out.

#ifndef HOIST_KERNELS_ROWS_PLAN_H_
#define HOIST_KERNELS_ROWS_PLAN_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/kernels/rows/format/program.h"
#include "hoist/kernels/rows/format/scratch.h"
#include "hoist/kernels/rows/loops/loops.h"

namespace hoist::rows {

// So many bytes after one of the bases of a tile.
struct Address {
  static constexpr int kNowhere = 0;
  static constexpr int kScratch = 1;
  // The buffers that are tensors follow, in order.
  static constexpr int kFirstTensor = 2;

  int base = kNowhere;
  int64_t offset = 0;
};

// An offset that all rows share moves an operand as a whole.
struct Shift {
  int operand;
  Address offset;
  int32_t lowest;
  int32_t highest;
  int64_t cell_bytes;
};

struct Step {
  enum class Kind : uint8_t {
    kRun,
    // With `around` or `shift`.
    kRunNested,
    // These two go to `target`: if no lane of operand 0 holds, or always.
    kSkip,
    kRepeat,
    // With the message `target`.
    kFailIf,
  };

  Kind kind = Kind::kRun;
  int target = 0;
  Loop loop = nullptr;
  std::array<Address, kMostOperands> operands;
  Nest nest;
  // The axes that `nest` has no room for, outermost first.
  std::vector<Axis> around;
  std::optional<Shift> shift;
};

struct Plan {
  int64_t rows() const { return int64_t{packs} * kPackLanes; }

  int packs;
  size_t scratch_bytes;
  std::vector<Step> setup;
  std::vector<Step> body;
  LaneTest any_lane;
};

// `program` is valid.
Plan MakePlan(const Program& program, const ScratchLayout& layout, int packs);

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_PLAN_H_
