// The precompiled loops that instructions run. Their unit of work is a pack:
// one cell of kPackLanes rows, side by side.
//
// Each function here gives the loop for the best SIMD target of the processor.

#ifndef HOIST_KERNELS_ROWS_LOOPS_LOOPS_H_
#define HOIST_KERNELS_ROWS_LOOPS_LOOPS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "hoist/kernels/rows/format/program.h"

namespace hoist::rows {

inline constexpr int kMostOperands = 4;

struct Axis {
  int64_t count = 1;
  // In bytes, for each operand.
  std::array<int64_t, kMostOperands> strides = {};
};

// How lanes find their own cells of a table or a tensor.
struct Addressing {
  // Offsets are clamped to these. The operand points to where `lowest` leads.
  int32_t lowest = 0;
  int32_t highest = 0;
  // In elements: from one cell to the next, and from one row to the next.
  int32_t cell = 0;
  int32_t lane = 0;
};

struct Nest {
  // In loops that use `addressing`, and in sorts, `outer` is the packs of the
  // tile. The addressed operand does not move along it.
  Axis outer;
  Axis inner;
  // What is folded or sorted.
  Axis depth;
  Addressing addressing;
  int64_t argument = 0;
};

// Takes the operands, and the number of rows in the tile. Lanes beyond those
// repeat the last row, so they fail or loop only where it does.
using Loop = void (*)(const Nest&, std::byte*, std::byte*, std::byte*,
                      std::byte*, int rows);

// `type` is that of the last operand.
Loop PointwiseLoop(Opcode opcode, Type type, int64_t argument);
Loop CastLoop(Type to, Type from);
// For kFunction, kPow, kAtan2 and kFmod.
Loop FunctionLoop(Opcode opcode, Type type, int64_t argument);

// For kDot, `b` is in packs or else a tensor.
Loop FoldLoop(Opcode opcode, Type type, bool reads_tensor);
// A kDot whose `a` does not move along the inner axis.
Loop BlockedDotLoop(Type type, bool reads_tensor);

Loop SortLoop(Opcode opcode, Type type);

// These two transpose runs of a tensor's cells, along the inner axis. Offsets,
// if there are any, do not move along it.
Loop LoadLoop(Type type);
Loop StoreLoop(Type type);
// A kLoad with any offsets, from a table of that type.
Loop GatherLoop(Type type);
Loop ScatterLoop(Opcode opcode, Type type);

// Whether any lane of so many packs of int32 is not 0.
using LaneTest = bool (*)(const std::byte*, int packs);
LaneTest AnyLaneTest();

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_LOOPS_LOOPS_H_
