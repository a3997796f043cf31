// What one row holds of a tensor, while a row program is written.

#ifndef HOIST_COMPILER_CODE_ARRAY_H_
#define HOIST_COMPILER_CODE_ARRAY_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "absl/types/span.h"
#include "hoist/kernels/rows/format/program.h"

namespace hoist::compiler {

using rows::Opcode;
using rows::Sizes;
using rows::Type;

class Emitter;

// Shared by the arrays that see one scratch buffer. The only one left may
// change it in place.
struct Claim {
  // Whether idle lanes must keep what they hold, as in a carry of a loop that
  // some rows have left.
  bool spares_idle_lanes = false;
};

// A strided view of a buffer. Its methods emit nothing, but for a Reshape()
// that has to copy. Negative axes count from the end. Where an argument makes
// no sense, the emitter fails.
struct Array {
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t cells() const { return rows::Product(shape); }
  int64_t dim(int axis) const { return shape.empty() ? 1 : shape[Axis(axis)]; }
  int64_t stride(int axis) const {
    return shape.empty() ? 0 : view.strides[Axis(axis)];
  }
  bool is_float() const { return type <= Type::kDouble; }
  bool is_scratch() const { return space <= rows::Space::kUniform; }
  // Whether rows may differ in it.
  bool varies() const {
    return space == rows::Space::kRow || space == rows::Space::kRowInput;
  }

  // `axis` counted from the front.
  int Axis(int64_t axis) const;

  Array BroadcastTo(const Sizes& wanted) const;
  Array Reshape(const Sizes& wanted) const;
  // The same, if no copy is needed.
  std::optional<Array> ViewAs(const Sizes& wanted) const;
  Array Transpose(absl::Span<const int64_t> permutation) const;
  Array MoveAxis(int from, int to) const;
  // With a new axis of `size` copies.
  Array Expand(int axis, int64_t size = 1) const;
  Array Slice(int axis, int64_t begin, int64_t count, int64_t step = 1) const;
  // Without that axis.
  Array At(int axis, int64_t index) const;
  Array Reverse(int axis) const {
    return Slice(axis, dim(axis) - 1, dim(axis), -1);
  }
  // Of the last two axes.
  Array Diagonal() const;
  // With the size 1 along each axis on which it only repeats.
  Array WithoutRepeats() const;

  Emitter* emitter;
  Type type;
  rows::Space space;
  Sizes shape;
  rows::View view;
  // Null where the buffer may never change.
  std::shared_ptr<Claim> claim;
  // What all its elements are, if that is known.
  std::optional<double> number;
};

// 0, 1, and so on.
Sizes FirstAxes(int count);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_CODE_ARRAY_H_
