#include "hoist/kernels/rows/format/effort.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace hoist::rows {
namespace {

constexpr double kUsualRounds = 32;

double CyclesForEachPlace(const Instruction& instruction) {
  using enum Opcode;
  switch (instruction.opcode) {
    case kDot:
      return 0.8;
    case kLoad:
      return instruction.operands.size() > 2 ? 16 : 6;
    case kStore:
      return 8;
    case kDiv:
    case kFunction:
      return 14;
    case kScatter:
    case kScatterAdd:
    case kAtan2:
      return 32;
    case kPow:
      return 64;
    case kFmod:
      return 200;
    case kSort:
    case kArgSort: {
      const double depth = std::log2(instruction.shape.back());
      return std::min<double>(instruction.argument, depth * depth / 4) *
             (instruction.opcode == kSort ? 3 : 8);
    }
    default:
      return 2.5;
  }
}

}  // namespace

Effort EffortOf(const Program& program,
                absl::Span<const Instruction> instructions) {
  Effort effort;
  std::vector<double> runs = {1};
  for (const Instruction& instruction : instructions) {
    effort.steps += runs.back();
    if (!instruction.is_control()) {
      const Type type =
          LaneType(program.BufferOf(instruction.operands[0]).type);
      const double cycles = runs.back() * Product(instruction.shape) *
                            CyclesForEachPlace(instruction) * ByteSize(type) /
                            4;
      effort.cycles += cycles;
      if (instruction.opcode <= Opcode::kStore &&
          instruction.operands.size() == 2)
        effort.transfer_cycles += cycles;
    } else if (instruction.opcode == Opcode::kIf) {
      runs.push_back(runs.back());
    } else if (instruction.opcode == Opcode::kLoop) {
      const double rounds =
          instruction.argument > 0 ? instruction.argument : kUsualRounds;
      runs.push_back(std::min(runs.back() * rounds, 1e12));
    } else if (instruction.opcode == Opcode::kEnd && runs.size() > 1) {
      runs.pop_back();
    }
  }
  return effort;
}

bool MayRunLong(const Program& program) {
  return EffortOf(program, program.body).cycles > 1e8 ||
         std::ranges::any_of(program.body, [](const Instruction& instruction) {
           return instruction.opcode == Opcode::kLoop &&
                  instruction.argument == 0;
         });
}

}  // namespace hoist::rows
