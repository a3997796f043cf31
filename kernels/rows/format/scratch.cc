#include "hoist/kernels/rows/format/scratch.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>
#include <utility>
#include <vector>

namespace hoist::rows {
namespace {

int64_t WordsOf(const Buffer& buffer) {
  return buffer.cells() * ByteSize(LaneType(buffer.type)) / 4;
}

// Hands out the lowest words that are free.
class WordPool {
 public:
  int64_t Take(int64_t size) {
    const auto hole = std::ranges::find_if(holes_, [&](const auto& range) {
      return range.second - range.first >= size;
    });
    const auto [begin, end] = *hole;
    holes_.erase(hole);
    if (begin + size < end) holes_.emplace(begin + size, end);
    peak_ = std::max(peak_, begin + size);
    return begin;
  }

  void Return(int64_t begin, int64_t size) {
    int64_t end = begin + size;
    if (auto next = holes_.extract(end)) end = next.mapped();
    const auto after = holes_.lower_bound(begin);
    if (after != holes_.begin() && std::prev(after)->second == begin)
      begin = std::prev(after)->first;
    holes_[begin] = end;
  }

  int64_t peak() const { return peak_; }

 private:
  // From the start of each to its end.
  std::map<int64_t, int64_t> holes_ = {
      {0, std::numeric_limits<int64_t>::max()}};
  int64_t peak_ = 0;
};

// For each buffer, the last position in the body at which it is needed. One
// from before a loop is needed in every round. One from inside a loop does not
// outlast a round.
std::vector<int> LastUses(const Program& program) {
  const int size = static_cast<int>(program.body.size());
  std::vector<int> end_of(size);
  std::vector<int> open;
  for (int i = 0; i < size; ++i) {
    const Opcode opcode = program.body[i].opcode;
    if (opcode == Opcode::kIf || opcode == Opcode::kLoop) open.push_back(i);
    if (opcode != Opcode::kEnd) continue;
    end_of[open.back()] = i;
    open.pop_back();
  }
  std::vector<int> first(program.buffers.size(), size);
  std::vector<int> last(program.buffers.size(), -1);
  std::vector<int> loops;
  for (int i = 0; i < size; ++i) {
    if (program.body[i].opcode == Opcode::kLoop) loops.push_back(i);
    if (!loops.empty() && end_of[loops.back()] == i) loops.pop_back();
    for (const View& view : program.body[i].operands) {
      first[view.buffer] = std::min(first[view.buffer], i);
      const auto entered = std::ranges::upper_bound(loops, first[view.buffer]);
      last[view.buffer] = entered == loops.end() ? i : end_of[*entered];
    }
  }
  for (const Instruction& load : program.setup) {
    for (const View& view : load.operands) last[view.buffer] = size;
  }
  return last;
}

// Whether the result of `instruction` can be written over `buffer`.
bool CanOverwrite(const Program& program, const Instruction& instruction,
                  int buffer) {
  const View& result = instruction.operands[0];
  const Buffer& ours = program.BufferOf(result);
  const Buffer& theirs = program.buffers[buffer];
  return instruction.is_pointwise() && ours.space == theirs.space &&
         ours.cells() == theirs.cells() && WordsOf(ours) == WordsOf(theirs) &&
         std::ranges::all_of(instruction.sources(), [&](const View& view) {
           return view.buffer != buffer || (view.offset == result.offset &&
                                            view.strides == result.strides);
         });
}

class Allocator {
 public:
  explicit Allocator(const Program& program)
      : program_(program),
        last_(LastUses(program)),
        first_word_(program.buffers.size(), -1),
        holds_(program.buffers.size()) {}

  ScratchLayout Run() && {
    for (const Instruction& load : program_.setup) Place(load);
    std::vector<std::vector<int>> ending(program_.body.size() + 1);
    for (int buffer = 0; buffer < last_.size(); ++buffer) {
      if (last_[buffer] >= 0) ending[last_[buffer]].push_back(buffer);
    }
    for (int i = 0; i < program_.body.size(); ++i) {
      const Instruction& instruction = program_.body[i];
      for (const int buffer : ending[i]) TryToInherit(instruction, buffer);
      Place(instruction);
      for (const int buffer : ending[i]) {
        if (holds_[buffer])
          PoolOf(buffer).Return(first_word_[buffer],
                                WordsOf(program_.buffers[buffer]));
      }
    }
    return {std::move(first_word_), rows_.peak(), uniforms_.peak()};
  }

 private:
  WordPool& PoolOf(int buffer) {
    return program_.buffers[buffer].varies() ? rows_ : uniforms_;
  }

  void TryToInherit(const Instruction& instruction, int ending) {
    if (!holds_[ending] || instruction.is_control()) return;
    const int result = instruction.operands[0].buffer;
    if (first_word_[result] >= 0 ||
        !CanOverwrite(program_, instruction, ending))
      return;
    first_word_[result] = first_word_[ending];
    holds_[result] = true;
    holds_[ending] = false;
  }

  void Place(const Instruction& instruction) {
    for (const View& view : instruction.operands) {
      const Buffer& buffer = program_.BufferOf(view);
      if (!buffer.is_scratch() || first_word_[view.buffer] >= 0) continue;
      first_word_[view.buffer] = PoolOf(view.buffer).Take(WordsOf(buffer));
      holds_[view.buffer] = true;
    }
  }

  const Program& program_;
  const std::vector<int> last_;
  std::vector<int64_t> first_word_;
  // Whether the buffer has words to give back.
  std::vector<bool> holds_;
  WordPool rows_;
  WordPool uniforms_;
};

}  // namespace

ScratchLayout LayOutScratch(const Program& program) {
  return Allocator(program).Run();
}

}  // namespace hoist::rows
