#include "hoist/kernels/rows/format/validate.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/kernels/rows/format/scratch.h"

namespace hoist::rows {
namespace {

using enum Opcode;

// A letter for each operand. T, F and N stand for one lane type: any, a float
// or an integer. `i` is int32, and `?` any. Nothing for no opcode.
std::optional<std::string_view> OperandsOf(const Instruction& instruction) {
  switch (instruction.opcode) {
    case kLoop:
    case kEnd:
      return "";
    case kIf:
    case kWhile:
    case kFailIf:
      return "i";
    case kLoad:
      return instruction.operands.size() == 2 ? "TT" : "TTi";
    case kStore:
    case kCopy:
    case kSum:
    case kProduct:
    case kLargest:
    case kSmallest:
      return "TT";
    case kScatter:
    case kScatterAdd:
      return instruction.operands.size() == 3 ? "TTi" : "TTii";
    case kCast:
    case kSort:
    case kArgSort:
      return "??";
    case kFunction:
      return "FF";
    case kAdd:
    case kSub:
    case kMul:
    case kDiv:
    case kMax:
    case kMin:
      return "TTT";
    case kPow:
    case kAtan2:
    case kFmod:
    case kDot:
      return "FFF";
    case kAnd:
    case kOr:
    case kXor:
    case kShiftLeft:
    case kShiftRight:
      return "NNN";
    case kLess:
    case kLessEqual:
    case kEqual:
    case kNotEqual:
      return "iTT";
    case kSelect:
      return "TiTT";
    case kFused:
      return "TTTT";
  }
  return std::nullopt;
}

// These two return what is wrong, or nothing.

std::string_view FaultOfBuffer(const Buffer& buffer) {
  if (buffer.space > Space::kOutput || buffer.type > Type::kBool)
    return "its space or type is unknown";
  if (!IsWithin(buffer.shape, buffer.is_scratch() ? kMostScratchCells
                              : buffer.varies()   ? kMostRowCells
                                                  : kMostSharedCells))
    return "it is empty or too large";
  const bool is_constant = buffer.space == Space::kConstant;
  if (buffer.bytes.size() !=
      (is_constant ? buffer.cells() * ByteSize(buffer.type) : 0))
    return "it has the wrong number of bytes";
  return {};
}

std::string_view FaultOfView(const Program& program, const View& view,
                             const Sizes& shape) {
  if (view.buffer < 0 || view.buffer >= program.buffers.size())
    return "there is no such buffer";
  const auto fits = [](int64_t x) { return std::in_range<int32_t>(x); };
  if (view.strides.size() != shape.size() || !fits(view.offset) ||
      !std::ranges::all_of(view.strides, fits))
    return "a view does not fit its shape";
  const Reach reach = ReachOf(view, shape);
  if (reach.low < 0 || reach.high >= program.BufferOf(view).cells())
    return "a view leaves its buffer";
  return {};
}

bool MayBeIn(Space space, Opcode opcode, int operand) {
  if (opcode == kStore && operand == 0) return space == Space::kOutput;
  if (opcode == kLoad && operand == 1) return space != Space::kOutput;
  if (opcode == kDot && operand == 2) return space <= Space::kSharedInput;
  return space <= Space::kUniform;
}

bool HasTypes(const Program& program, const Instruction& instruction,
              std::string_view letters) {
  std::optional<Type> common;
  for (int i = 0; i < letters.size(); ++i) {
    const Type type = LaneType(program.BufferOf(instruction.operands[i]).type);
    if (letters[i] == 'i' && type != Type::kInt32) return false;
    if (letters[i] == 'i' || letters[i] == '?') continue;
    if (letters[i] == (type <= Type::kDouble ? 'N' : 'F') ||
        std::exchange(common, type).value_or(type) != type)
      return false;
  }
  return true;
}

int64_t ArgumentsOf(const Program& program, const Instruction& instruction) {
  if (instruction.opcode == kLoop) return int64_t{1} << 31;
  if (instruction.opcode == kFailIf) return std::ssize(program.messages);
  if (instruction.opcode == kFunction) return std::size(kFunctionNames);
  if (instruction.opcode == kFused) return Fusion::kCount;
  return instruction.is_sort() ? instruction.shape.back() + 1 : 1;
}

absl::Status Fault(std::string_view what, size_t position,
                   std::string_view fault) {
  return absl::InvalidArgumentError(
      absl::StrCat(what, " ", position, ": ", fault));
}

absl::Status ValidateBody(const Program& program) {
  std::vector<Opcode> open;
  std::vector<bool> stored(program.buffers.size());
  for (size_t i = 0; i < program.body.size(); ++i) {
    const Instruction& instruction = program.body[i];
    const Opcode opcode = instruction.opcode;
    if (const auto fault = FaultOf(program, instruction); !fault.empty())
      return Fault("instruction", i, fault);
    if ((opcode == kEnd && open.empty()) ||
        (opcode == kWhile && (open.empty() || open.back() != kLoop)) ||
        (opcode == kStore && !open.empty()))
      return Fault("instruction", i, "it is out of place");
    if (opcode == kIf || opcode == kLoop) open.push_back(opcode);
    if (opcode == kEnd) open.pop_back();
    if (opcode != kStore) continue;
    const View& output = instruction.operands[0];
    if (instruction.shape != program.BufferOf(output).shape ||
        output.strides != DenseStrides(instruction.shape))
      return Fault("instruction", i, "it stores only part of an output");
    stored[output.buffer] = true;
  }
  if (!open.empty())
    return absl::InvalidArgumentError("a branch or loop has no end");
  for (size_t i = 0; i < stored.size(); ++i) {
    if (program.buffers[i].space == Space::kOutput && !stored[i])
      return Fault("buffer", i, "it is never stored");
  }
  return absl::OkStatus();
}

}  // namespace

bool IsWithin(const Sizes& shape, int64_t most) {
  int64_t product = 1;
  for (const int64_t size : shape) {
    if (size < 1 || size > most / product) return false;
    product *= size;
  }
  return shape.size() <= kMostAxes;
}

std::string_view FaultOf(const Program& program,
                         const Instruction& instruction) {
  const auto& [opcode, shape, operands, argument] = instruction;
  const std::optional<std::string_view> letters = OperandsOf(instruction);
  if (!letters) return "its opcode is unknown";
  if (letters->size() != operands.size())
    return "it has the wrong number of operands";
  if (!IsWithin(shape, instruction.is_control() ? 1 : kMostPlaces) ||
      (shape.empty() && (instruction.is_fold() || instruction.is_sort())))
    return "its shape does not suit it";
  for (int i = 0; i < operands.size(); ++i) {
    if (const auto fault = FaultOfView(program, operands[i], shape);
        !fault.empty())
      return fault;
    const Buffer& buffer = program.BufferOf(operands[i]);
    if (!MayBeIn(buffer.space, opcode, i))
      return "an operand is in the wrong space";
    if (buffer.varies() && !program.BufferOf(operands[0]).varies())
      return "a uniform result depends on the row";
  }
  if (!HasTypes(program, instruction, *letters))
    return "an operand has the wrong type";
  if (argument < 0 || argument >= ArgumentsOf(program, instruction))
    return "its argument is out of range";
  if (instruction.is_fold() && operands[0].strides.back() != 0)
    return "its result moves along the folded axis";
  if (instruction.is_sort()) {
    const Buffer& keys = program.BufferOf(operands[0]);
    const Buffer& indices = program.BufferOf(operands[1]);
    if (keys.space != indices.space ||
        ByteSize(LaneType(keys.type)) != ByteSize(LaneType(indices.type)))
      return "its keys and indices do not match";
  }
  return {};
}

absl::Status Validate(const Program& program) {
  if (program.setup.size() + program.body.size() > kMostInstructions)
    return absl::InvalidArgumentError("it has too many instructions");
  for (size_t i = 0; i < program.buffers.size(); ++i) {
    if (const auto fault = FaultOfBuffer(program.buffers[i]); !fault.empty())
      return Fault("buffer", i, fault);
  }
  if (std::ranges::count(program.buffers, Space::kRowInput, &Buffer::space) ==
      0)
    return absl::InvalidArgumentError("no input has rows");
  for (size_t i = 0; i < program.setup.size(); ++i) {
    const Instruction& load = program.setup[i];
    std::string_view fault = FaultOf(program, load);
    if (fault.empty() &&
        (load.opcode != kLoad || program.BufferOf(load.operands[0]).varies()))
      fault = "it is no uniform load";
    if (!fault.empty()) return Fault("setup instruction", i, fault);
  }
  if (absl::Status status = ValidateBody(program); !status.ok()) return status;
  const ScratchLayout layout = LayOutScratch(program);
  if (layout.row_words + layout.uniform_words > kMostScratchCells)
    return absl::InvalidArgumentError("it needs too much scratch");
  return absl::OkStatus();
}

}  // namespace hoist::rows
