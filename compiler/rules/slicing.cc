// Slices, windows and rolls. At constant positions they are views.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/ops/strided_slice.h"

namespace hoist::compiler {
namespace {

// A view, and how many cells each row moves it by.
struct Window {
  // `steps` is int32.
  void Move(const Array& steps, int64_t stride) {
    const Array cells = stride == 1 ? steps : steps * stride;
    offset = offset ? *offset + cells : cells;
  }
  Array Read() const { return offset ? Gather(view, *offset) : view; }

  Array view;
  std::optional<Array> offset;
};

void SliceOp(Step& s) {
  Window window{s.In(0)};
  const Array x = window.view;
  const Sizes sizes = s.Ints(2, x.rank());
  s.Require(s.node().inputs[1].shape().SameAs(Shape::Vector(x.rank())));
  for (int axis = 0; axis < x.rank() && s.ok(); ++axis) {
    const std::optional<int64_t> begin = s.Known(1, axis);
    if (!s.Require(begin || sizes[axis] != -1, "its size is no constant"))
      return;
    const int64_t size = sizes[axis] == -1 ? x.dim(axis) - *begin : sizes[axis];
    window.view = window.view.Slice(axis, begin.value_or(0), size);
    if (!begin && s.ok())
      window.Move(s.Checked(s.In(1).At(0, axis), x.dim(axis) - size + 1),
                  x.stride(axis));
  }
  s.Return(window.Read());
}

// x[begin:end:stride] along `axis`, as Python has it.
Array Ranged(Step& s, const Array& x, int axis, const SliceStep& step) {
  const int64_t size = x.dim(axis);
  const std::optional<int64_t> stride = s.Known(3, step.entry);
  if (!s.Require(stride && stride != 0 && stride > -(1 << 30) &&
                     stride < (1 << 30) &&
                     (!step.has_begin || s.Known(1, step.entry)) &&
                     (!step.has_end || s.Known(2, step.entry)),
                 "its size is no constant"))
    return x;
  const int64_t lowest = *stride > 0 ? 0 : -1;
  const auto place = [&](int input, bool is_given, bool is_low) {
    if (!is_given) return is_low ? lowest : size + lowest;
    const int64_t given = *s.Known(input, step.entry);
    return std::clamp(given < 0 ? given + size : given, lowest, size + lowest);
  };
  const int64_t begin = place(1, step.has_begin, *stride > 0);
  const int64_t end = place(2, step.has_end, *stride < 0);
  const int64_t span = *stride > 0 ? end - begin : begin - end;
  const int64_t gap = std::abs(*stride);
  return x.Slice(axis, begin, (span + gap - 1) / gap, *stride);
}

// Inputs 1 to 3 are those of a StridedSlice.
Window StridedWindow(Step& s, const Array& x) {
  const Node& node = s.node();
  const Shape& entries = node.inputs[1].shape();
  const auto steps = DecodeSlice(SliceMasks::FromAttrs(node.attrs),
                                 entries.dim(0).value(), x.rank());
  const auto ellipses = static_cast<uint64_t>(s.Attr<int64_t>("ellipsis_mask"));
  Window window{x};
  if (!s.Require(steps && entries.rank() == 1 && std::popcount(ellipses) <= 1 &&
                 entries.SameAs(node.inputs[2].shape()) &&
                 entries.SameAs(node.inputs[3].shape())))
    return window;
  Array& view = window.view;
  int axis = 0;
  for (const SliceStep& step : *steps) {
    using enum SliceStep::Kind;
    if (step.kind == kNewAxis) view = view.Expand(axis);
    if (step.kind == kRange) view = Ranged(s, view, axis, step);
    if (step.kind != kIndex) {
      ++axis;
      continue;
    }
    s.Require(s.Known(3, step.entry) > 0);
    const int64_t size = view.dim(axis);
    const std::optional<int64_t> known = s.Known(1, step.entry);
    if (!known) {
      const Array index = s.In(1).At(0, step.entry);
      window.Move(s.Checked(Select(index < 0, index + size, index), size),
                  view.stride(axis));
    }
    const int64_t place = known.value_or(0);
    view = view.At(axis, place < 0 ? place + size : place);
  }
  return window;
}

// `x`, with input 4 in the place of its slice.
void ReturnUpdated(Step& s, Array x, bool may_broadcast) {
  const bool varies = s.In(4).varies() || s.In(1).varies();
  x = s.emitter().Own(std::move(x), varies);
  const Window window = StridedWindow(s, x);
  s.Require(may_broadcast || s.In(4).shape == window.view.shape);
  Scatter(Opcode::kScatter, window.view,
          window.offset.value_or(s.emitter().Number(Type::kInt32, 0)),
          s.In(4).BroadcastTo(window.view.shape));
  s.Return(x);
}

void StridedSliceGrad(Step& s) {
  const Array zero = s.emitter().Number(s.In(4).type, 0);
  ReturnUpdated(s, zero.BroadcastTo(s.Ints(0)), /*may_broadcast=*/false);
}

Array Rolled(const Array& x, int axis, int64_t shift) {
  const int64_t size = x.dim(axis);
  const int64_t tail = (shift % size + size) % size;
  if (tail == 0) return x;
  return Concat(
      {x.Slice(axis, size - tail, tail), x.Slice(axis, 0, size - tail)}, axis);
}

void Roll(Step& s) {
  Emitter& e = s.emitter();
  Array x = s.In(0);
  const Sizes axes = s.Ints(2);
  s.Require(s.In(1).rank() <= 1 && s.In(1).shape == s.In(2).shape);
  for (int i = 0; i < axes.size() && s.ok(); ++i) {
    const int axis = x.Axis(axes[i]);
    const int64_t size = x.dim(axis);
    if (const std::optional<int64_t> known = s.Known(1, i)) {
      x = Rolled(x, axis, *known);
      continue;
    }
    const Array shift = s.In(1).Reshape({s.In(1).cells()}).At(0, i);
    const Array from =
        e.Iota(size) -
        Cast(FloorMod(shift, e.Number(shift.type, size)), Type::kInt32);
    x = TakeAlong(x, axis, Select(from < 0, from + size, from));
  }
  s.Return(x);
}

}  // namespace

void AddSlicingRules(Rules& rules) {
  rules.Add("Slice", SliceOp);
  rules.Add("StridedSlice",
            [](Step& s) { s.Return(StridedWindow(s, s.In(0)).Read()); });
  rules.Add("StridedSliceGrad", StridedSliceGrad);
  rules.Add("TensorStridedSliceUpdate", [](Step& s) {
    ReturnUpdated(s, s.TakeTensor(0), /*may_broadcast=*/true);
  });
  rules.Add("Roll", Roll);
}

}  // namespace hoist::compiler
