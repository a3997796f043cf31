#include "hoist/kernels/rows/plan.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <utility>
#include <vector>

namespace hoist::rows {
namespace {

using Axes = std::vector<Axis>;

constexpr int64_t kWordBytes = int64_t{4} * kPackLanes;
// A shorter loop spends its time starting.
constexpr int64_t kShortestInnerLoop = 4;

Axes Merged(const Axes& axes) {
  Axes merged;
  for (const Axis& axis : axes) {
    if (axis.count == 1) continue;
    const auto continues = [&](int64_t outer, int64_t inner) {
      return outer == inner * axis.count;
    };
    if (!merged.empty() &&
        std::ranges::equal(merged.back().strides, axis.strides, continues)) {
      merged.back() = {merged.back().count * axis.count, axis.strides};
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

// In the order in which the result lies in memory.
Axes Ordered(Axes axes) {
  std::ranges::stable_sort(axes, std::greater<>(), [](const Axis& axis) {
    return std::abs(axis.strides[0]);
  });
  return Merged(axes);
}

// Removes the longest of the axes that `suit`. Gives one of a single step if
// none does.
Axis TakeLongest(Axes& axes, auto suit) {
  auto best = axes.end();
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    if (suit(*axis) && (best == axes.end() || axis->count >= best->count))
      best = axis;
  }
  if (best == axes.end()) return {};
  const Axis taken = *best;
  axes.erase(best);
  return taken;
}

Axis TakeLongest(Axes& axes) {
  return TakeLongest(axes, [](const Axis&) { return true; });
}

Axis TakeLast(Axes& axes) {
  return TakeLongest(axes,
                     [&](const Axis& axis) { return &axis == &axes.back(); });
}

Axis TakeInnermost(Axes& axes) {
  return !axes.empty() && axes.back().count >= kShortestInnerLoop
             ? TakeLast(axes)
             : TakeLongest(axes);
}

class Planner {
 public:
  Planner(const Program& program, const ScratchLayout& layout, int packs)
      : program_(program), layout_(layout), packs_(packs) {
    int next = Address::kFirstTensor;
    for (const Buffer& buffer : program.buffers)
      bases_.push_back(buffer.is_scratch() ? Address::kScratch : next++);
  }

  std::vector<Step> StepsOf(const std::vector<Instruction>& code) const {
    struct Block {
      bool is_loop;
      int start;
      std::vector<int> exits;
    };
    std::vector<Block> open;
    std::vector<Step> steps;
    for (const Instruction& instruction : code) {
      const int next = static_cast<int>(steps.size());
      switch (instruction.opcode) {
        case Opcode::kLoop:
          open.push_back({true, next});
          break;
        case Opcode::kIf:
          open.push_back({false, next});
          [[fallthrough]];
        case Opcode::kWhile:
          open.back().exits.push_back(next);
          steps.push_back(Test(Step::Kind::kSkip, instruction));
          break;
        case Opcode::kFailIf:
          steps.push_back(Test(Step::Kind::kFailIf, instruction));
          break;
        case Opcode::kEnd:
          if (open.back().is_loop)
            steps.push_back({Step::Kind::kRepeat, open.back().start});
          for (const int exit : open.back().exits)
            steps[exit].target = static_cast<int>(steps.size());
          open.pop_back();
          break;
        default:
          steps.push_back(Work(instruction));
          if (!steps.back().around.empty() || steps.back().shift)
            steps.back().kind = Step::Kind::kRunNested;
      }
    }
    return steps;
  }

 private:
  const Buffer& Operand(const Instruction& instruction, int operand) const {
    return program_.BufferOf(instruction.operands[operand]);
  }

  static int64_t PackBytes(const Buffer& buffer) {
    return int64_t{kPackLanes} * ByteSize(LaneType(buffer.type));
  }

  int64_t CellBytes(const Buffer& buffer) const {
    if (!buffer.is_scratch()) return ByteSize(buffer.type);
    return PackBytes(buffer) * (buffer.varies() ? packs_ : 1);
  }

  Address AddressOf(const View& view) const {
    const Buffer& buffer = program_.BufferOf(view);
    const int64_t word = layout_.first_word[view.buffer];
    const int64_t start = !buffer.is_scratch() ? 0
                          : buffer.varies()
                              ? layout_.uniform_words + word * packs_
                              : word;
    return {bases_[view.buffer],
            start * kWordBytes + view.offset * CellBytes(buffer)};
  }

  Axes AxesOf(const Instruction& instruction) const {
    Axes axes(instruction.shape.size());
    for (int axis = 0; axis < axes.size(); ++axis) {
      axes[axis].count = instruction.shape[axis];
      for (int i = 0; i < instruction.operands.size(); ++i) {
        axes[axis].strides[i] = instruction.operands[i].strides[axis] *
                                CellBytes(Operand(instruction, i));
      }
    }
    return axes;
  }

  Axis PacksOf(const Instruction& instruction) const {
    Axis axis{Operand(instruction, 0).varies() ? packs_ : 1};
    for (int i = 0; i < instruction.operands.size(); ++i) {
      if (Operand(instruction, i).space == Space::kRow)
        axis.strides[i] = PackBytes(Operand(instruction, i));
    }
    return axis;
  }

  Step Start(const Instruction& instruction) const {
    Step step{.nest = {.argument = instruction.argument}};
    std::ranges::transform(instruction.operands, step.operands.begin(),
                           [&](const View& view) { return AddressOf(view); });
    return step;
  }

  Step Test(Step::Kind kind, const Instruction& instruction) const {
    Step step = Start(instruction);
    step.kind = kind;
    step.target = static_cast<int>(instruction.argument);
    step.nest.outer = PacksOf(instruction);
    return step;
  }

  // For a loop to which packs are an axis like any other.
  Step Nested(const Instruction& instruction, Axes axes, Loop loop) const {
    Step step = Start(instruction);
    step.loop = loop;
    axes.push_back(PacksOf(instruction));
    step.around = Ordered(std::move(axes));
    step.nest.inner = TakeInnermost(step.around);
    step.nest.outer = TakeInnermost(step.around);
    return step;
  }

  Step Work(const Instruction& instruction) const {
    using enum Opcode;
    const Opcode opcode = instruction.opcode;
    if (instruction.is_fold()) return Fold(instruction);
    if (instruction.is_sort()) return Sort(instruction);
    if (!instruction.is_pointwise()) return Transfer(instruction);
    const Type type = program_.BufferOf(instruction.operands.back()).type;
    const bool is_function = opcode == kFunction || opcode == kPow ||
                             opcode == kAtan2 || opcode == kFmod;
    return Nested(instruction, AxesOf(instruction),
                  opcode == kCast ? CastLoop(Operand(instruction, 0).type, type)
                  : is_function
                      ? FunctionLoop(opcode, type, instruction.argument)
                      : PointwiseLoop(opcode, type, instruction.argument));
  }

  Step Fold(const Instruction& instruction) const {
    const Type type = Operand(instruction, 0).type;
    const bool is_dot = instruction.opcode == Opcode::kDot;
    const bool reads_tensor = is_dot && !Operand(instruction, 2).is_scratch();
    Axes axes = AxesOf(instruction);
    const Axis depth = TakeLast(axes);
    axes = Ordered(std::move(axes));
    const Axis block = TakeLongest(
        axes, [&](const Axis& axis) { return is_dot && axis.strides[1] == 0; });
    Step step;
    if (block.count == 1) {
      step = Nested(instruction, std::move(axes),
                    FoldLoop(instruction.opcode, type, reads_tensor));
    } else {
      step = Start(instruction);
      step.loop = BlockedDotLoop(type, reads_tensor);
      axes.push_back(PacksOf(instruction));
      step.around = Ordered(std::move(axes));
      step.nest.inner = block;
      step.nest.outer = TakeLongest(step.around);
    }
    step.nest.depth = depth;
    return step;
  }

  Step Sort(const Instruction& instruction) const {
    Step step = Start(instruction);
    step.loop = SortLoop(instruction.opcode, Operand(instruction, 0).type);
    step.around = AxesOf(instruction);
    step.nest.depth = TakeLast(step.around);
    step.around = Merged(step.around);
    step.nest.inner = TakeLast(step.around);
    step.nest.outer = PacksOf(instruction);
    return step;
  }

  Addressing AddressingOf(const Instruction& instruction, int operand) const {
    const Buffer& buffer = Operand(instruction, operand);
    Addressing at{.cell = 1};
    if (buffer.is_scratch())
      at.cell = kPackLanes * (buffer.varies() ? packs_ : 1);
    if (buffer.varies())
      at.lane = buffer.is_scratch() ? 1 : static_cast<int32_t>(buffer.cells());
    if (instruction.operands.size() > 2) {
      const Reach reach =
          ReachOf(instruction.operands[operand], instruction.shape);
      at.lowest = static_cast<int32_t>(-reach.low);
      at.highest = static_cast<int32_t>(buffer.cells() - 1 - reach.high);
    }
    return at;
  }

  // Whether a load or scatter has one offset for all places and rows, or none.
  bool MovesAsOne(const Instruction& instruction) const {
    if (instruction.operands.size() != 3)
      return instruction.operands.size() == 2;
    const Reach reach = ReachOf(instruction.operands[2], instruction.shape);
    return !Operand(instruction, 2).varies() && reach.low == reach.high;
  }

  Step Transfer(const Instruction& instruction) const {
    const int moved = instruction.opcode == Opcode::kLoad ? 1 : 0;
    const Buffer& table = Operand(instruction, moved);
    const Addressing at = AddressingOf(instruction, moved);
    if (table.is_scratch() && instruction.opcode != Opcode::kScatterAdd &&
        MovesAsOne(instruction)) {
      Step step = Nested(instruction, AxesOf(instruction),
                         PointwiseLoop(Opcode::kCopy, table.type, 0));
      if (instruction.operands.size() > 2)
        step.shift = {moved, step.operands[2], at.lowest, at.highest,
                      CellBytes(table)};
      return step;
    }
    Step step = Start(instruction);
    step.operands[moved].offset += at.lowest * CellBytes(table);
    step.nest.addressing = at;
    step.nest.outer = PacksOf(instruction);
    step.nest.outer.strides[moved] = 0;
    if (instruction.is_scatter()) {
      step.loop = ScatterLoop(instruction.opcode, table.type);
      step.around = Merged(AxesOf(instruction));
      step.nest.inner = TakeLast(step.around);
    } else {
      ChooseRuns(instruction, moved, step);
    }
    return step;
  }

  // Transposing beats gathering where a row has a run of cells to move.
  void ChooseRuns(const Instruction& instruction, int moved, Step& step) const {
    const Buffer& table = Operand(instruction, moved);
    const bool has_offsets = instruction.operands.size() > 2;
    step.around = Ordered(AxesOf(instruction));
    step.nest.inner = TakeLongest(step.around, [&](const Axis& axis) {
      return !table.is_scratch() && axis.strides[moved] == CellBytes(table) &&
             axis.strides[2] == 0;
    });
    if (has_offsets && step.nest.inner.count == 1) {
      step.loop =
          GatherLoop(table.is_scratch() ? LaneType(table.type) : table.type);
    } else {
      step.loop = moved == 0 ? StoreLoop(table.type) : LoadLoop(table.type);
    }
    if (step.nest.inner.count == 1) step.nest.inner = TakeLongest(step.around);
  }

  const Program& program_;
  const ScratchLayout& layout_;
  const int packs_;
  // By buffer.
  std::vector<int> bases_;
};

}  // namespace

Plan MakePlan(const Program& program, const ScratchLayout& layout, int packs) {
  const Planner planner(program, layout, packs);
  return {.packs = packs,
          .scratch_bytes = static_cast<size_t>(
              (layout.uniform_words + layout.row_words * packs) * kWordBytes),
          .setup = planner.StepsOf(program.setup),
          .body = planner.StepsOf(program.body),
          .any_lane = AnyLaneTest()};
}

}  // namespace hoist::rows
