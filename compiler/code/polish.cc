#include "hoist/compiler/code/polish.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace hoist::compiler {
namespace {

using rows::Instruction;
using rows::Program;
using rows::View;

void RemoveDeadCode(Program& program) {
  std::vector<bool> needed(program.buffers.size());
  const auto is_live = [&](const Instruction& instruction) {
    return instruction.is_control() ||
           instruction.opcode == rows::Opcode::kStore ||
           std::ranges::any_of(
               instruction.results(),
               [&](const View& view) -> bool { return needed[view.buffer]; });
  };
  // A carry may be needed by an earlier instruction, in the next round.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (auto i = program.body.rbegin(); i != program.body.rend(); ++i) {
      if (!is_live(*i)) continue;
      for (const View& view : i->operands) {
        has_grown |= !needed[view.buffer];
        needed[view.buffer] = true;
      }
    }
  }
  std::erase_if(program.body, std::not_fn(is_live));
  std::erase_if(program.setup, std::not_fn(is_live));
}

void RemoveUnusedBuffers(Program& program) {
  const auto for_each_view = [&](auto visit) {
    for (auto* code : {&program.setup, &program.body}) {
      for (Instruction& instruction : *code)
        std::ranges::for_each(instruction.operands, visit);
    }
  };
  std::vector<bool> used(program.buffers.size());
  for_each_view([&](const View& view) { used[view.buffer] = true; });
  std::vector<int> numbers(used.size());
  std::vector<rows::Buffer> kept;
  for (size_t i = 0; i < used.size(); ++i) {
    numbers[i] = static_cast<int>(kept.size());
    if (used[i] || program.buffers[i].is_input())
      kept.push_back(std::move(program.buffers[i]));
  }
  program.buffers = std::move(kept);
  for_each_view([&](View& view) { view.buffer = numbers[view.buffer]; });
}

// `source` is an operand of `producer`. Finds the view of it that lines up with
// `read`, if that reads each of the producer's results once.
std::optional<View> PullBack(const Instruction& producer, View source,
                             const rows::Sizes& shape, const View& read) {
  const View& written = producer.operands[0];
  if (read.offset != written.offset ||
      rows::Product(shape) != rows::Product(producer.shape))
    return std::nullopt;
  rows::Sizes strides(shape.size());
  for (int axis = 0; axis < shape.size(); ++axis) {
    // It may run over several of the producer's axes.
    for (int64_t covered = 1; covered != shape[axis];) {
      int theirs = 0;
      while (theirs < producer.shape.size() &&
             (producer.shape[theirs] == 1 ||
              written.strides[theirs] != read.strides[axis] * covered))
        ++theirs;
      if (theirs == producer.shape.size()) return std::nullopt;
      if (covered == 1) strides[axis] = source.strides[theirs];
      if (source.strides[theirs] != strides[axis] * covered)
        return std::nullopt;
      covered *= producer.shape[theirs];
      if (covered > shape[axis]) return std::nullopt;
    }
  }
  source.strides = std::move(strides);
  return source;
}

bool SeesTheSameCells(const View& a, const View& b, const rows::Sizes& shape) {
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return a.offset == b.offset;
}

// One instruction for the two, given the producer's `sources` as the consumer
// would see them. Its operand number `operand` is the producer's result.
std::optional<Instruction> Combine(const Program& program,
                                   const Instruction& producer,
                                   const std::vector<View>& sources,
                                   const Instruction& consumer, int operand) {
  using enum rows::Opcode;
  const auto is_arithmetic = [](rows::Opcode opcode) {
    return opcode >= kAdd && opcode <= kMul;
  };
  const View& result = consumer.operands[0];
  Instruction both{
      producer.opcode, consumer.shape, {result}, producer.argument};
  both.operands.insert(both.operands.end(), sources.begin(), sources.end());
  if (consumer.opcode == kSum && producer.opcode == kMul &&
      program.BufferOf(result).type <= rows::Type::kDouble) {
    both.opcode = kDot;
  } else if (is_arithmetic(producer.opcode) && is_arithmetic(consumer.opcode)) {
    both.opcode = kFused;
    both.operands.push_back(consumer.operands[3 - operand]);
    both.argument = rows::Fusion{producer.opcode, consumer.opcode,
                                 consumer.opcode == kSub && operand == 2}
                        .number();
  } else if (consumer.opcode != kCopy) {
    return std::nullopt;
  }
  // It must not overwrite what it has yet to read.
  for (const View& source : sources) {
    if (source.buffer == result.buffer &&
        !SeesTheSameCells(source, result, both.shape))
      return std::nullopt;
  }
  return both;
}

// Moves producers down into their consumers. The producers are then dead.
class Fuser {
 public:
  explicit Fuser(Program& program)
      : program_(program),
        mentions_(program.buffers.size()),
        written_at_(program.buffers.size(), -1) {
    for (const Instruction& instruction : program.body) {
      for (const View& view : instruction.operands) ++mentions_[view.buffer];
    }
  }

  void Run() {
    for (int i = 0; i < program_.body.size(); ++i) {
      Instruction& consumer = program_.body[i];
      if (consumer.is_control()) {
        if (consumer.opcode != rows::Opcode::kFailIf) block_start_ = i;
        continue;
      }
      for (int operand = 1; operand < consumer.operands.size(); ++operand) {
        if (std::optional<Instruction> both = TryToFuse(consumer, operand)) {
          consumer = *std::move(both);
          break;
        }
      }
      for (const View& view : consumer.results()) written_at_[view.buffer] = i;
    }
  }

 private:
  std::optional<Instruction> TryToFuse(const Instruction& consumer,
                                       int operand) const {
    const View& read = consumer.operands[operand];
    const int position = written_at_[read.buffer];
    if (mentions_[read.buffer] != 2 || position <= block_start_)
      return std::nullopt;
    const Instruction& producer = program_.body[position];
    if (!producer.is_pointwise() ||
        program_.BufferOf(read).space !=
            program_.BufferOf(consumer.operands[0]).space)
      return std::nullopt;
    std::vector<View> sources;
    for (const View& source : producer.sources()) {
      std::optional<View> view =
          PullBack(producer, source, consumer.shape, read);
      if (!view || written_at_[source.buffer] > position) return std::nullopt;
      sources.push_back(*std::move(view));
    }
    return Combine(program_, producer, sources, consumer, operand);
  }

  Program& program_;
  std::vector<int> mentions_;
  std::vector<int> written_at_;
  int block_start_ = -1;
};

}  // namespace

void Polish(Program& program) {
  RemoveDeadCode(program);
  Fuser(program).Run();
  RemoveDeadCode(program);
  RemoveUnusedBuffers(program);
}

}  // namespace hoist::compiler
