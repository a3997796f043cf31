// What a value of a per-row graph is in a row program.

#ifndef HOIST_COMPILER_LOWERING_DATUM_H_
#define HOIST_COMPILER_LOWERING_DATUM_H_

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/compiler/code/array.h"
#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/tensor_type.h"

namespace hoist::compiler {

// Branches and loops treat all `parts` alike. A list or an optional into which
// nothing has been put has none, and stands for zeros of whatever it meets.
struct Datum {
  enum class Kind : uint8_t {
    // (elements)
    kTensor,
    // (items), along axis 0.
    kList,
    // (items, count). A list that is pushed to and popped from.
    kStack,
    // (whether it has values, values...)
    kOptional,
    // (value). No body that is compiled writes to it.
    kVariable,
    // () A constant for a message.
    kText,
  };

  static Datum Of(Array x) { return {Kind::kTensor, {std::move(x)}}; }

  bool varies() const { return std::ranges::any_of(parts, &Array::varies); }

  Kind kind;
  std::vector<Array> parts;
  // How many items a list has, or a stack has room for. For a stack it is
  // negative until a loop has told.
  int64_t length = 0;
  // Whether a stack has room only for what the loop that filled it pushed.
  bool is_sealed = false;
  std::string text;
};

using Data = std::vector<Datum>;

// Nothing for what row programs cannot hold.
std::optional<Type> TypeOf(DType dtype);
std::optional<Sizes> SizesOf(const Shape& shape);

// Whether a row program can take or give such a tensor.
bool CanCross(const TensorType& type);

// The same, or for a variable, whether it can take its value.
bool CanEnter(const TensorType& type);

// Adds an input for something that can enter.
Datum InputFor(Emitter& emitter, const TensorType& type, bool varies);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_LOWERING_DATUM_H_
