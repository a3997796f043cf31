#include "hoist/compiler/code/emitter.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/compiler/code/arithmetic.h"
#include "hoist/compiler/code/polish.h"
#include "hoist/kernels/rows/format/validate.h"

namespace hoist::compiler {
namespace {

using rows::Space;

// A tensor of so few cells is loaded whole, whatever is used of it.
constexpr int64_t kSmallTensor = 16;

template <typename Visit>
auto ForElement(Type type, Visit visit) {
  switch (type) {
    case Type::kFloat:
      return visit(float{});
    case Type::kDouble:
      return visit(double{});
    case Type::kInt32:
      return visit(int32_t{});
    case Type::kInt64:
      return visit(int64_t{});
    default:
      return visit(uint8_t{});
  }
}

std::string BytesOf(Type type, auto value) {
  return ForElement(type, [&]<typename T>(T) {
    const auto element = static_cast<T>(value);
    return std::string(reinterpret_cast<const char*>(&element), sizeof(T));
  });
}

// Nothing if a double cannot hold it.
std::optional<double> NumberIn(Type type, const std::string& bytes) {
  return ForElement(type, [&]<typename T>(T element) {
    std::memcpy(&element, bytes.data(), sizeof(T));
    const auto number = static_cast<double>(element);
    return type == Type::kInt64 && std::abs(number) >= 0x1p53
               ? std::nullopt
               : std::optional(number);
  });
}

rows::Instruction InstructionOf(Opcode opcode, absl::Span<const Array> operands,
                                int64_t argument) {
  rows::Instruction instruction{.opcode = opcode, .argument = argument};
  for (const Array& operand : operands) {
    instruction.shape = operand.shape;
    instruction.operands.push_back(operand.view);
  }
  return instruction;
}

}  // namespace

Array Emitter::Fail(std::string_view reason) {
  status_.Update(absl::UnimplementedError(reason));
  return Add({Space::kUniform, Type::kInt32});
}

Array Emitter::Add(rows::Buffer buffer) {
  const int64_t most = buffer.is_scratch() ? most_cells_
                       : buffer.varies()   ? rows::kMostRowCells
                                           : rows::kMostSharedCells;
  if (!rows::IsWithin(buffer.shape, most)) {
    return Fail(std::ranges::count(buffer.shape, 0) > 0
                    ? "a tensor is empty"
                    : "its tensors are too large for a tile of rows");
  }
  Array x{this, buffer.type, buffer.space, buffer.shape,
          rows::View{static_cast<int>(program_.buffers.size()), 0,
                     rows::DenseStrides(buffer.shape)}};
  program_.buffers.push_back(std::move(buffer));
  return x;
}

Array Emitter::Input(Type type, const Sizes& shape, bool has_rows) {
  return Add({has_rows ? Space::kRowInput : Space::kSharedInput, type, shape});
}

Array Emitter::Constant(Type type, const Sizes& shape, std::string bytes) {
  const size_t size = rows::ByteSize(type);
  if (bytes.empty()) return Fail("a tensor is empty");
  if (!std::equal(bytes.begin() + size, bytes.end(), bytes.begin()))
    return Add({Space::kConstant, type, shape, std::move(bytes)});
  bytes.resize(size);
  auto scalar = scalars_.find(std::pair(type, bytes));
  if (scalar == scalars_.end()) {
    Array x = Add({Space::kConstant, type, {}, bytes});
    x.number = NumberIn(type, bytes);
    scalar = scalars_.emplace(std::pair(type, bytes), std::move(x)).first;
  }
  return scalar->second.BroadcastTo(shape);
}

Array Emitter::Integers(Type type, const Sizes& shape,
                        absl::Span<const int64_t> elements) {
  std::string bytes;
  for (const int64_t element : elements) bytes += BytesOf(type, element);
  return Constant(type, shape, std::move(bytes));
}

Array Emitter::Number(Type type, double value) {
  if (type <= Type::kDouble) return Constant(type, {}, BytesOf(type, value));
  // After an error, a float's literal may meet the stand-in for its operand.
  if (!(std::abs(value) < 0x1p63)) return Fail("it needs floats");
  return Integers(type, {}, {static_cast<int64_t>(value)});
}

Array Emitter::Iota(int64_t count) {
  if (count < 1 || count > most_cells_)
    return New(Type::kInt32, {count}, false);
  std::vector<int64_t> elements(count);
  std::iota(elements.begin(), elements.end(), 0);
  return Integers(Type::kInt32, {count}, elements);
}

void Emitter::Output(const Array& x) {
  const Array source = Fetch(x);
  // Only a run of evenly spaced cells is stored by whole vectors.
  const bool is_scattered =
      !source.ViewAs({source.cells()}) && source.dim(-1) < rows::kPackLanes;
  Emit(Opcode::kStore, {Add({Space::kOutput, x.type, x.shape}),
                        is_scattered ? Copy(source) : source});
}

Array Emitter::New(Type type, const Sizes& shape, bool varies) {
  Array x = Add({varies ? Space::kRow : Space::kUniform, type, shape});
  x.claim = std::make_shared<Claim>();
  return x;
}

Array Emitter::Copy(const Array& x, bool varies) {
  const Array copy = New(x.type, x.shape, varies || x.varies());
  Assign(copy, x);
  return copy;
}

Array Emitter::Own(Array x, bool varies) {
  const bool is_ours = x.claim.use_count() == 1 && (x.varies() || !varies) &&
                       x.WithoutRepeats().shape == x.shape;
  return is_ours ? std::move(x) : Copy(x, varies);
}

// Before any branch or loop, so that it is done once and holds everywhere.
Array Emitter::Load(const Array& x) {
  Array loaded = New(x.type, x.shape, x.varies());
  loaded.claim = nullptr;
  if (!status_.ok()) return loaded;
  rows::Instruction load = InstructionOf(Opcode::kLoad, {loaded, x}, 0);
  std::vector<rows::Instruction>& code =
      x.varies() ? program_.body : program_.setup;
  code.insert(
      x.varies() && outermost_ ? code.begin() + (*outermost_)++ : code.end(),
      std::move(load));
  return loaded;
}

Array Emitter::Fetch(const Array& x) {
  if (Array near = Nearest(x); near.is_scratch()) return near;
  const Sizes shape = program_.BufferOf(x.view).shape;
  const int64_t cells = rows::Product(shape);
  const Array part = x.WithoutRepeats();
  Loads& loads = loads_[x.view.buffer];
  loads.cells_of_parts += part.cells();
  if (cells > most_cells_ ||
      (cells > kSmallTensor && 2 * loads.cells_of_parts < cells))
    return Load(part).BroadcastTo(x.shape);
  Array whole = Load({this,
                      x.type,
                      x.space,
                      shape,
                      {x.view.buffer, 0, rows::DenseStrides(shape)}});
  if (!status_.ok()) return whole;
  loads.whole = whole;
  return Nearest(x);
}

Array Emitter::Nearest(const Array& x) {
  const auto loads = loads_.find(x.view.buffer);
  if (loads == loads_.end() || !loads->second.whole) return x;
  Array near = x;
  near.space = loads->second.whole->space;
  near.view.buffer = loads->second.whole->view.buffer;
  return near;
}

void Emitter::Emit(Opcode opcode, absl::Span<const Array> operands,
                   int64_t argument) {
  if (program_.body.size() >= rows::kMostInstructions)
    Fail("its program would be too long");
  if (std::ranges::any_of(operands, [&](const Array& x) {
        return x.shape != operands[0].shape;
      }))
    Fail("its shapes do not fit together");
  if (!status_.ok()) return;
  program_.body.push_back(InstructionOf(opcode, operands, argument));
  if (const std::string_view fault =
          rows::FaultOf(program_, program_.body.back());
      !fault.empty()) {
    program_.body.pop_back();
    Fail(absl::StrCat("it has no instruction: ", fault));
  }
}

void Emitter::Nest(Opcode opcode, absl::Span<const Array> operands,
                   int64_t argument, absl::FunctionRef<void()> body) {
  const bool is_outermost = !outermost_;
  if (is_outermost) outermost_ = program_.body.size();
  Emit(opcode, operands, argument);
  body();
  Emit(Opcode::kEnd, {});
  if (is_outermost) outermost_.reset();
}

void Emitter::Where(const Array& condition, absl::FunctionRef<void()> body) {
  const std::optional<Array> before = live_;
  if (condition.varies()) live_ = Fetch(live_ ? *live_ & condition : condition);
  Nest(Opcode::kIf, {condition.varies() ? *live_ : Fetch(condition)}, 0, body);
  live_ = before;
}

void Emitter::Loop(int64_t rounds, bool diverges,
                   absl::FunctionRef<Array()> condition,
                   absl::FunctionRef<void()> body) {
  const std::optional<Array> before = live_;
  if (diverges) live_ = Copy(live_ ? *live_ : Number(Type::kBool, 1), true);
  Nest(Opcode::kLoop, {}, rounds, [&] {
    const Array goes_on = Fetch(condition());
    if (diverges) {
      Emit(Opcode::kAnd, {*live_, *live_, goes_on});
    } else if (goes_on.varies()) {
      Fail("its condition differs between rows, against expectation");
    }
    Emit(Opcode::kWhile, {diverges ? *live_ : goes_on});
    body();
  });
  live_ = before;
}

void Emitter::FailIf(const Array& is_bad, std::string message) {
  const Array any = Any(is_bad.WithoutRepeats());
  // Nothing runs unless some row is live, so a uniform fault needs no mask.
  const Array fails = Fetch(live_ && any.varies() ? any & *live_ : any);
  program_.messages.push_back(std::move(message));
  Emit(Opcode::kFailIf, {fails}, std::ssize(program_.messages) - 1);
}

absl::StatusOr<rows::Program> Emitter::Finish() && {
  if (!status_.ok()) return status_;
  Polish(program_);
  if (absl::Status status = rows::Validate(program_); !status.ok())
    return status;
  return std::move(program_);
}

}  // namespace hoist::compiler
