// A row program: what one row of a batch goes through, as instructions on
// strided views of buffers. docs/row_programs.md describes how it runs.
//
// The numbers of all enumerators are stored in graphs. Only add at the end.

#ifndef HOIST_KERNELS_ROWS_FORMAT_PROGRAM_H_
#define HOIST_KERNELS_ROWS_FORMAT_PROGRAM_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace hoist::rows {

using Sizes = absl::InlinedVector<int64_t, 4>;

// An instruction works on this many rows at a time, or on a multiple.
inline constexpr int kPackLanes = 16;

enum class Type : uint8_t { kFloat, kDouble, kInt32, kInt64, kUint8, kBool };

// Scratch buffers hold uint8 as int32, and bool as an int32 of 0 or -1.
constexpr Type LaneType(Type type) {
  return type > Type::kInt64 ? Type::kInt32 : type;
}
constexpr int ByteSize(Type type) {
  constexpr int kSizes[] = {4, 8, 4, 8, 1, 1};
  return kSizes[static_cast<int>(type)];
}

enum class Space : uint8_t {
  // Scratch, with a lane for each row.
  kRow,
  // Scratch whose lanes all hold the same.
  kUniform,
  // The rest are tensors. The last two have the rows along a further axis 0.
  kConstant,
  kSharedInput,
  kRowInput,
  kOutput,
};

int64_t Product(absl::Span<const int64_t> sizes);

// The strides of a row-major tensor.
Sizes DenseStrides(absl::Span<const int64_t> shape);

// A cell is one element of one row.
struct Buffer {
  int64_t cells() const { return Product(shape); }
  bool is_scratch() const { return space <= Space::kUniform; }
  bool is_input() const {
    return space == Space::kSharedInput || space == Space::kRowInput;
  }
  bool varies() const {
    return space == Space::kRow || space >= Space::kRowInput;
  }

  Space space;
  Type type;
  Sizes shape;
  // The elements of a constant.
  std::string bytes;
};

// Place i of an instruction's shape is the cell offset + i . strides.
struct View {
  friend bool operator==(const View&, const View&) = default;

  int buffer;
  int64_t offset = 0;
  Sizes strides;
};

// Operands are listed with the result first, and are scratch unless said.
enum class Opcode : uint8_t {
  // (condition) Skips to its kEnd, unless that holds in some lane.
  kIf,
  // () Repeats up to its kEnd. The argument is the number of rounds, or 0 if
  // that is not known; only estimates use it.
  kLoop,
  // (condition) Leaves the kLoop that it stands directly in, unless that holds
  // in some lane.
  kWhile,
  kEnd,
  // (condition) Fails if that holds in some lane. The argument is a message.
  kFailIf,

  // (result, table[, offsets]) The table may be a tensor. Its view is moved by
  // the offsets, as far as it then stays inside the buffer.
  kLoad,
  // (output, source)
  kStore,
  // (target, source, offsets[, mask]) In order, and moved as in kLoad.
  kScatter,
  kScatterAdd,

  // Pointwise. Each axis is walked in order, so a result may be read again
  // further along.
  kCopy,
  // What does not fit an integer type becomes its lowest value.
  kCast,
  // The argument is a Function.
  kFunction,
  kAdd,
  kSub,
  kMul,
  // Integers are truncated, and divided by 1 instead of 0.
  kDiv,
  // These give a NaN if there is one, and of equals the first.
  kMax,
  kMin,
  kPow,
  kAtan2,
  kFmod,
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,
  kLess,
  kLessEqual,
  kEqual,
  kNotEqual,
  // (result, condition, then, otherwise)
  kSelect,
  // (result, a, b, c) Two of kAdd, kSub and kMul, each rounded. The argument is
  // a Fusion.
  kFused,

  // These fold the last axis, along which the result has the stride 0.
  kSum,
  kProduct,
  kLargest,
  kSmallest,
  // (result, a, b) `b` may be a shared tensor.
  kDot,

  // (keys, indices) Orders the last axis in place: NaN, then descending, and
  // equals as they were. The argument is how many of the first places matter.
  // The indices are as wide as the keys, and kSort leaves anything in them.
  kSort,
  kArgSort,
};

// The functions of one float, by the names of TensorFlow's ops.
// clang-format off
#define HOIST_ROW_FUNCTIONS(X)                                                 \
  X(Abs) X(Acos) X(Acosh) X(Asin) X(Asinh) X(Atan) X(Atanh) X(Ceil) X(Cos)     \
  X(Cosh) X(Elu) X(Erf) X(Erfc) X(Exp) X(Expm1) X(Floor) X(Lgamma) X(Log)      \
  X(Log1p) X(Neg) X(Rint) X(Rsqrt) X(Selu) X(Sigmoid) X(Sin) X(Sinh) X(Sqrt)   \
  X(Tan) X(Tanh)
// clang-format on

#define HOIST_ENUMERATOR(name) k##name,
enum class Function : uint8_t { HOIST_ROW_FUNCTIONS(HOIST_ENUMERATOR) };
#undef HOIST_ENUMERATOR

#define HOIST_QUOTED(name) #name,
inline constexpr std::string_view kFunctionNames[] = {
    HOIST_ROW_FUNCTIONS(HOIST_QUOTED)};
#undef HOIST_QUOTED

// second(first(a, b), c), or with `is_reversed` c - first(a, b).
struct Fusion {
  static constexpr int kCount = 12;

  static constexpr Fusion FromNumber(int64_t number) {
    const auto op = [](int64_t place) {
      return static_cast<Opcode>(static_cast<int>(Opcode::kAdd) + place);
    };
    const bool is_reversed = number % 4 == 3;
    return {op(number / 4), op(is_reversed ? 1 : number % 4), is_reversed};
  }
  constexpr int number() const {
    const auto place = [](Opcode op) {
      return static_cast<int>(op) - static_cast<int>(Opcode::kAdd);
    };
    return 4 * place(first) + (is_reversed ? 3 : place(second));
  }

  Opcode first;
  Opcode second;
  bool is_reversed;
};

struct Instruction {
  bool is_control() const { return opcode <= Opcode::kFailIf; }
  bool is_pointwise() const {
    return opcode >= Opcode::kCopy && opcode <= Opcode::kFused;
  }
  bool is_fold() const {
    return opcode >= Opcode::kSum && opcode <= Opcode::kDot;
  }
  bool is_scatter() const {
    return opcode == Opcode::kScatter || opcode == Opcode::kScatterAdd;
  }
  bool is_sort() const { return opcode >= Opcode::kSort; }

  // The operands that it writes.
  absl::Span<const View> results() const {
    return absl::MakeConstSpan(operands).first(is_control() ? 0
                                               : is_sort()  ? 2
                                                            : 1);
  }
  absl::Span<const View> sources() const {
    return absl::MakeConstSpan(operands).subspan(results().size());
  }

  Opcode opcode;
  Sizes shape;
  std::vector<View> operands;
  int64_t argument = 0;
};

struct Program {
  const Buffer& BufferOf(const View& view) const {
    return buffers[view.buffer];
  }

  // Inputs and outputs are numbered in this order.
  std::vector<Buffer> buffers;
  std::vector<std::string> messages;
  // Loads of uniform buffers, which are kept from tile to tile.
  std::vector<Instruction> setup;
  std::vector<Instruction> body;
};

// The lowest and the highest cell that a view touches.
struct Reach {
  int64_t low;
  int64_t high;
};
Reach ReachOf(const View& view, absl::Span<const int64_t> shape);

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_FORMAT_PROGRAM_H_
