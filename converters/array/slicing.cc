// Slices. What differs between rows becomes a Window, and the rest stays a
// slice.

#include "hoist/converters/array/slicing.h"

#include <cstdint>
#include <vector>

#include "hoist/converters/array/families.h"
#include "hoist/converters/array/window.h"
#include "hoist/converters/common/rules.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/strided_slice.h"

namespace hoist {
namespace {

constexpr char kSizeDiffers[] = "the size of its slice may differ between rows";

Dim KnownElement(const TensorType& vector, int index) {
  return vector.elements && index < vector.elements->size()
             ? (*vector.elements)[index]
             : Dim();
}

Value BatchedElement(Conversion& c, int input, int index) {
  auto [element, batched] = ElementOf(c, input, index);
  if (element.dtype() != DType::kInt64)
    element = c.Cast(element, DType::kInt32);
  return batched ? element : c.Tile(element);
}

// The length of the vector inputs from `first` on, or -1 if none has it known.
int64_t CountEntries(Conversion& c, int first, int count) {
  Dim entries;
  for (int i = first; i < first + count; ++i)
    entries = Merge(entries, c.InputType(i).shape.dim(0));
  return entries.value();
}

absl::Status ConvertSlice(Conversion& c) {
  if (!c.IsBatched(1)) {
    return c.ReuseOp({c.Batched(0), c.Vector({0, c.Uniform(1)}),
                      c.Vector({-1, c.Uniform(2)})});
  }
  const int rank = Shape::OfRank(CountEntries(c, 1, 2)).rank();
  if (rank < 0) return c.Decline("the length of its `begin` is not known");
  const Value shape = c.RowShape(0);
  Window window(c, shape);
  for (int axis = 0; axis < rank; ++axis) {
    const Dim known = KnownElement(c.InputType(2), axis);
    if (known.SameAs(c.InputType(0).shape.dim(axis)) ||
        (known == -1 && KnownElement(c.InputType(1), axis) == 0)) {
      continue;
    }
    Value size = c.Cast(UniformElement(c, 2, axis), DType::kInt32);
    // A size of -1 reaches to the end, wherever the slice starts.
    if (known.value() < 0 && !known.is_symbol()) {
      const Value start = c.Cast(UniformElement(c, 1, axis), DType::kInt32);
      size = c.Select(c.Op("Equal", {size, -1}),
                      c.Sub(c.Element(shape, axis), start), size);
    }
    window.Narrow(axis, BatchedElement(c, 1, axis), size);
  }
  return c.Return(window.Take(OperandOf(c, 0)));
}

// A strided slice of all rows, in two steps: `window` narrows each axis whose
// index differs to one element, and the rest is the same for all rows.
struct BatchedSlice {
  Window window;
  Value begin;
  Value end;
  Value strides;
  AttrMap masks;
};

// For an op whose inputs 1 to 3 slice a row that has `shape`.
BatchedSlice BatchSlice(Conversion& c, Value shape, const SliceMasks& masks,
                        Value strides) {
  BatchedSlice slice{.window = Window(c, shape),
                     .strides = c.Vector({1, strides}),
                     .masks = masks.WithLeadingAxis().ToAttrs()};
  if (!c.IsBatched(1) && !c.IsBatched(2)) {
    slice.begin = c.Vector({0, c.Uniform(1)});
    slice.end = c.Vector({0, c.Uniform(2)});
    return slice;
  }

  const int64_t entries = CountEntries(c, 1, 3);
  int64_t rank = shape.shape().dim(0).value();
  // Without an ellipsis, it does not matter how many axes follow.
  if (rank < 0 && masks.ellipsis == 0) rank = entries;
  const auto steps = DecodeSlice(masks, entries, Shape::OfRank(rank).rank());
  if (!steps) {
    c.Fail(absl::UnimplementedError("it is not known which axes it slices"));
    return slice;
  }
  Operands begin(entries + 1, 0);
  Operands end(entries + 1, 1);
  for (const SliceStep& step : *steps) {
    if (step.kind == SliceStep::Kind::kIndex) {
      if (const auto [shared, batched] = ElementOf(c, 1, step.entry);
          !batched) {
        begin[step.entry + 1] = shared;
        continue;
      }
      const Value index = BatchedElement(c, 1, step.entry);
      const Value length = c.Cast(c.Element(shape, step.axis), index.dtype());
      slice.window.Narrow(
          step.axis,
          c.Select(c.Op("Less", {index, 0}), c.Add(index, length), index),
          c.Constant(1));
      continue;
    }
    if (step.has_begin)
      begin[step.entry + 1] = UniformElement(c, 1, step.entry);
    if (step.has_end) end[step.entry + 1] = UniformElement(c, 2, step.entry);
  }
  slice.begin = c.Cast(c.Vector(begin), slice.strides.dtype());
  slice.end = c.Cast(c.Vector(end), slice.strides.dtype());
  return slice;
}

BatchedSlice BatchSlice(Conversion& c, Value shape) {
  return BatchSlice(c, shape, SliceMasks::FromAttrs(c.attrs()), c.Uniform(3));
}

absl::Status ConvertStridedSlice(Conversion& c) {
  return c.Return(
      SliceRows(c, SliceMasks::FromAttrs(c.attrs()), c.Uniform(3)).value);
}

absl::Status ConvertStridedSliceGrad(Conversion& c) {
  const auto [window, begin, end, strides, masks] = BatchSlice(c, c.Uniform(0));
  const Value shape = c.Cast(window.PartShape(), strides.dtype());
  return c.Return(
      window.Put(c.Reuse({shape, begin, end, strides, c.Batched(4)}, masks)));
}

absl::Status ConvertStridedSliceUpdate(Conversion& c) {
  const auto [window, begin, end, strides, masks] =
      BatchSlice(c, c.RowShape(0));
  const Value part = window.Take(OperandOf(c, 0));
  Value update = c.Input(4);
  if (c.IsBatched(4)) {
    // It is broadcast to the slice, and may have leading axes of size 1 beyond.
    const Value rank = c.Sub(
        c.RankOf(c.Op("StridedSlice", {part, begin, end, strides}, masks)), 1);
    const Value sizes = c.Vector({Repeated(c, rank, 1), c.RowShape(4)});
    update = c.Reshape(update,
                       c.Vector({c.rows(), c.Subvector(sizes, c.RowRank(4))}));
  }
  return c.Return(window.PutOver(
      c.Reuse({part, begin, end, strides, update}, masks), c.Input(0)));
}

}  // namespace

BroadcastOperand ElementOf(Conversion& c, int input, int index) {
  const Value vector = c.Input(input);
  if (!vector || !c.IsBatched(input)) return {c.Element(vector, index), false};
  if (const Dim known = KnownElement(c.InputType(input), index); known.known())
    return {c.Constant(known.value()), false};
  const Node& pack = *vector.node();
  if (!pack.Is("Pack") || pack.Attr<int64_t>("axis") != 1 ||
      !pack.control_inputs.empty() || index >= pack.num_inputs()) {
    return {c.Gather(vector, index, 1), true};
  }
  const Node& source = *pack.inputs[index].node();
  if (source.Is("Fill") && source.control_inputs.empty())
    return {source.inputs[1], false};
  return {pack.inputs[index], true};
}

Value UniformElement(Conversion& c, int input, int index) {
  const auto [element, batched] = ElementOf(c, input, index);
  return batched ? c.Fail(absl::UnimplementedError(kSizeDiffers)) : element;
}

BroadcastOperand SliceRows(Conversion& c, const SliceMasks& masks,
                           Value strides, bool may_share) {
  const BatchedSlice slice = BatchSlice(c, c.RowShape(0), masks, strides);
  const bool is_shared =
      may_share && !c.IsBatched(0) && slice.window.covers_all();
  const Value rows = is_shared ? c.ExpandDims(c.Uniform(0), 0)
                               : slice.window.Take(OperandOf(c, 0));
  return {c.Reuse({rows, slice.begin, slice.end, slice.strides}, slice.masks),
          !is_shared};
}

void RegisterSlicing(LiftingRegistry& registry) {
  constexpr char kOnlyIndices[] =
      "only single indices, as in `x[i, 1:3]`, differ between rows";
  registry.Add(
      "Slice", ConvertSlice,
      "`size` is uniform, and known not to be -1 where `begin` is not");
  registry.Add("StridedSlice", ConvertStridedSlice, kOnlyIndices);
  registry.Add("StridedSliceGrad", ConvertStridedSliceGrad, kOnlyIndices);
  registry.Add("TensorStridedSliceUpdate", ConvertStridedSliceUpdate,
               kOnlyIndices);
}

}  // namespace hoist
