#include "hoist/compiler/code/array.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "hoist/compiler/code/emitter.h"
#include "hoist/kernels/rows/format/validate.h"

namespace hoist::compiler {
namespace {

Array Misfit(const Array& x) {
  x.emitter->Fail("its shapes, axes or positions do not fit together");
  return x;
}

Array Checked(Array x) {
  return rows::IsWithin(x.shape, rows::kMostSharedCells)
             ? x
             : x.emitter->Fail("a tensor is empty or too large");
}

}  // namespace

int Array::Axis(int64_t axis) const {
  if (axis >= -rank() && axis < rank())
    return static_cast<int>(axis < 0 ? axis + rank() : axis);
  Misfit(*this);
  return 0;
}

Array Array::BroadcastTo(const Sizes& wanted) const {
  if (wanted.size() < shape.size()) return Misfit(*this);
  Array x = *this;
  x.shape = wanted;
  x.view.strides.assign(wanted.size(), 0);
  for (int axis = 0, first = x.rank() - rank(); axis < rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if (shape[axis] != wanted[first + axis]) return Misfit(*this);
    x.view.strides[first + axis] = view.strides[axis];
  }
  return Checked(std::move(x));
}

std::optional<Array> Array::ViewAs(const Sizes& wanted) const {
  Array x = *this;
  x.shape = wanted;
  x.view.strides.assign(wanted.size(), 0);
  if (!rows::IsWithin(wanted, rows::kMostSharedCells) || x.cells() != cells())
    return Misfit(*this);
  // What is left of the run of evenly spaced cells that is being dealt out.
  int64_t count = 1;
  int64_t step = 0;
  for (int ours = rank(), axis = x.rank() - 1; axis >= 0; --axis) {
    while (count % wanted[axis] != 0) {
      if (shape[--ours] == 1) continue;
      if (count == 1) step = view.strides[ours];
      if (view.strides[ours] != step * count) return std::nullopt;
      count *= shape[ours];
    }
    if (wanted[axis] > 1) x.view.strides[axis] = step;
    step *= wanted[axis];
    count /= wanted[axis];
  }
  return x;
}

Sizes FirstAxes(int count) {
  Sizes axes(std::max(count, 0));
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Array Array::Reshape(const Sizes& wanted) const {
  if (std::optional<Array> x = ViewAs(wanted)) return *x;
  return emitter->Copy(*this).ViewAs(wanted).value_or(*this);
}

Array Array::Transpose(absl::Span<const int64_t> permutation) const {
  if (!std::ranges::is_permutation(FirstAxes(rank()), permutation))
    return Misfit(*this);
  Array x = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    x.shape[axis] = shape[permutation[axis]];
    x.view.strides[axis] = view.strides[permutation[axis]];
  }
  return x;
}

Array Array::MoveAxis(int from, int to) const {
  if (rank() == 0) return Misfit(*this);
  Sizes axes = FirstAxes(rank());
  axes.erase(axes.begin() + Axis(from));
  axes.insert(axes.begin() + Axis(to), Axis(from));
  return Transpose(axes);
}

Array Array::Expand(int axis, int64_t size) const {
  if (axis < -rank() - 1 || axis > rank()) return Misfit(*this);
  if (axis < 0) axis += rank() + 1;
  Array x = *this;
  x.shape.insert(x.shape.begin() + axis, size);
  x.view.strides.insert(x.view.strides.begin() + axis, 0);
  return Checked(std::move(x));
}

Array Array::Slice(int axis, int64_t begin, int64_t count, int64_t step) const {
  const int64_t size = dim(axis);
  if (count < 1) return emitter->Fail("a tensor is empty");
  if (count == 1) step = 0;
  const auto is_inside = [&](int64_t place) {
    return place >= 0 && place < size;
  };
  if (rank() == 0 || !is_inside(begin) || count > size || step < -size ||
      step > size || !is_inside(begin + (count - 1) * step))
    return Misfit(*this);
  Array x = *this;
  x.view.offset += begin * stride(axis);
  x.view.strides[Axis(axis)] *= step;
  x.shape[Axis(axis)] = count;
  return x;
}

Array Array::At(int axis, int64_t index) const {
  Array x = Slice(axis, index, 1);
  if (rank() == 0) return x;
  x.shape.erase(x.shape.begin() + Axis(axis));
  x.view.strides.erase(x.view.strides.begin() + Axis(axis));
  return x;
}

Array Array::Diagonal() const {
  if (rank() < 2) return Misfit(*this);
  Array x = At(-1, 0);
  x.shape.back() = std::min(dim(-2), dim(-1));
  x.view.strides.back() += stride(-1);
  return x;
}

Array Array::WithoutRepeats() const {
  Array x = *this;
  for (int axis = 0; axis < rank(); ++axis) {
    if (view.strides[axis] == 0) x.shape[axis] = 1;
  }
  return x;
}

}  // namespace hoist::compiler
