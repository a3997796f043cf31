#include "hoist/converters/irregular/sizes.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/converters/array/slicing.h"
#include "hoist/graph/analysis/slice_windows.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// No axis that Hoist handles is longer, so all beyond it means the same.
constexpr int64_t kFar = std::numeric_limits<int32_t>::max();

Value Narrowed(Builder& b, Value x) {
  if (x.dtype() == DType::kInt64)
    x = b.Op("Maximum", {b.Op("Minimum", {x, kFar}), -kFar});
  return b.Cast(x, DType::kInt32);
}

Dim KnownElement(const TensorType& type, int index) {
  return type.elements && index < type.elements->size()
             ? (*type.elements)[index]
             : Dim();
}

Value FromFront(Builder& b, Value position, Value length) {
  if (position.type().Int() >= 0) return position;
  return b.Select(b.Op("Less", {position, 0}), b.Add(position, length),
                  position);
}

Value Both(Builder& b, Value first, Value second) {
  return b.Op("LogicalAnd", {first, second});
}

Value CountElements(Lifting& c) {
  Value count = c.Constant(1);
  for (int axis = 0; axis < RankOfInput(c, 0); ++axis)
    count =
        axis == 0 ? SizeAlong(c, 0, 0) : c.Mul(count, SizeAlong(c, 0, axis));
  return count;
}

}  // namespace

Value SizeIn(Lifting& c, int input, int index) {
  const TensorType& type = c.InputType(input);
  const Dim known = KnownElement(type, index);
  if (known.known()) return c.Constant(std::clamp(known.value(), -kFar, kFar));
  if (c.sizes().Has(known)) return c.sizes().Size(c, known);
  if (type.shape.rank() == 0) return Narrowed(c, c.Input(input));
  if (type.shape.rank() == 1)
    return Narrowed(c, ElementOf(c, input, index).value);
  const Value count = c.Product(c.RowShape(input));
  const Value flat =
      c.Reshape(c.Input(input), c.IsBatched(input) ? c.Vector({c.rows(), count})
                                                   : c.Vector({count}));
  return Narrowed(c, c.Gather(flat, index, -1));
}

std::vector<Value> SizesIn(Lifting& c, int input) {
  const int64_t count = c.InputType(input).shape.NumElements().value();
  if (count < 0 || count > kMaxKnownElements) {
    c.Fail(absl::UnimplementedError(kRankOfIrregular));
    return {};
  }
  std::vector<Value> sizes(count);
  for (int i = 0; i < count; ++i) sizes[i] = SizeIn(c, input, i);
  return sizes;
}

Value CheckedSize(Builder& b, Value size) {
  return CheckedAll(b, size, b.Op("GreaterEqual", {size, 0}),
                    "A size is negative.");
}

Value SizeAlong(Lifting& c, int input, int axis) {
  const Lifted& x = c.input(input);
  if (std::ranges::count(x.varying_axes(), axis) > 0) return x.lengths(axis);
  const bool has_rows = !x.Is<Uniform>() && !x.Is<Packed>();
  return c.DimOf(x.value(), axis + (has_rows ? 1 : 0));
}

Value BroadcastLength(Builder& b, absl::Span<const Value> lengths) {
  Value common = lengths[0];
  for (const Value own : lengths.subspan(1)) {
    const Value is_one = b.Op("Equal", {own, 1});
    common = b.Select(b.Op("Equal", {common, 1}), own, common);
    common = CheckedAll(
        b, common, b.Op("LogicalOr", {is_one, b.Op("Equal", {own, common})}),
        "The operands of an op do not broadcast.");
  }
  return common;
}

bool IgnoresUnequalShapes(const Conversion& c) {
  return c.attrs().Find("incompatible_shape_error") != nullptr &&
         !c.Attr<bool>("incompatible_shape_error") &&
         !AlwaysBroadcast(c.InputType(0).shape, c.InputType(1).shape);
}

int RankOfInput(Lifting& c, int input) {
  if (c.InputRank(input) < 0)
    c.Fail(absl::UnimplementedError(kRankOfIrregular));
  return std::max(c.InputRank(input), 0);
}

int KnownAxis(Builder& b, const Shape& shape, std::optional<int64_t> axis) {
  const std::optional<int> known = axis ? shape.Axis(*axis) : std::nullopt;
  if (!known) b.Fail(absl::UnimplementedError("its axis is not known"));
  return known.value_or(0);
}

std::vector<SliceStep> StepsOf(Lifting& c) {
  const auto strides = c.InputType(3).Ints();
  auto steps = DecodeSlice(SliceMasks::FromAttrs(c.attrs()),
                           strides ? std::ssize(*strides) : -1, c.InputRank(0));
  if (steps && strides && std::ranges::count(*strides, 0) == 0)
    return *std::move(steps);
  c.Fail(absl::UnimplementedError(
      "its strides or the rank of its input are not known"));
  return {};
}

bool TakesAll(const Lifting& c, const SliceStep& step) {
  if (step.kind != SliceStep::Kind::kRange)
    return step.kind == SliceStep::Kind::kWhole;
  return (!step.has_begin || KnownElement(c.InputType(1), step.entry) == 0) &&
         !step.has_end && KnownElement(c.InputType(3), step.entry) == 1;
}

Run RunOf(Lifting& c, const SliceStep& step, Value length) {
  if (step.kind == SliceStep::Kind::kIndex) {
    const Value index = FromFront(c, SizeIn(c, 1, step.entry), length);
    const Value fits = Both(c, c.Op("GreaterEqual", {index, 0}),
                            c.Op("Less", {index, length}));
    return {CheckedAll(c, index, fits, "A slice index is out of bounds."),
            c.Constant(1)};
  }
  const int64_t stride =
      std::clamp(KnownElement(c.InputType(3), step.entry).value(), -kFar, kFar);
  const Value low = c.Constant(stride > 0 ? 0 : -1);
  const Value high = stride > 0 ? length : c.Sub(length, 1);
  const auto place = [&](int input) {
    const Value position = SizeIn(c, input, step.entry);
    if (position.type().Int() == 0 && stride > 0) return position;
    return c.Op("Minimum",
                {c.Op("Maximum", {FromFront(c, position, length), low}), high});
  };
  const Value first = step.has_begin ? place(1) : stride > 0 ? low : high;
  const Value last = step.has_end ? place(2) : stride > 0 ? high : low;
  Value count = last;
  if (first.type().Int() != 0 || stride < 0)
    count = c.Op("Maximum",
                 {stride > 0 ? c.Sub(last, first) : c.Sub(first, last), 0});
  if (const int64_t size = std::abs(stride); size != 1)
    count = c.Add(c.Op("FloorDiv", {c.Sub(count, 1), size}), 1);
  const std::vector<SliceWindow> windows = WindowsOf(c.node());
  const auto own = std::ranges::find(windows, step.entry, &SliceWindow::entry);
  return {first, count, stride, own != windows.end() ? own->length : 0};
}

void TakeWhole(const SliceStep& step, SliceMasks& masks,
               std::vector<int64_t>& strides) {
  if (step.entry < 0) return;
  const int64_t bit = int64_t{1} << step.entry;
  strides[step.entry] = 1;
  masks.begin |= bit;
  masks.end |= bit;
  masks.shrink &= ~bit;
}

Run RunOf(Lifting& c, int axis, Value length) {
  const Value first = SizeIn(c, 1, axis);
  const Value wanted = SizeIn(c, 2, axis);
  if (first.type().Int() == 0 && wanted.type().Int() == -1)
    return {first, length};
  const Value rest = c.Sub(length, first);
  const Value count = wanted.type().Int() >= 0
                          ? wanted
                          : c.Select(c.Op("Equal", {wanted, -1}), rest, wanted);
  const Value fits =
      Both(c, c.Op("GreaterEqual", {c.Op("Minimum", {first, count}), 0}),
           c.Op("LessEqual", {count, rest}));
  return {first, CheckedAll(c, count, fits, "A slice is out of bounds.")};
}

std::vector<Value> ReshapedSizes(Lifting& c) {
  std::vector<Value> sizes = SizesIn(c, 1);
  const Value total = CountElements(c);
  Value given = c.Constant(1);
  for (const Value size : sizes) {
    if (size.type().Int() != -1) given = c.Mul(given, size);
  }
  // Where one of those is -1 after all, their product is negative.
  const Value rest =
      c.Op("FloorDiv", {total, c.Op("Maximum", {c.Op("Abs", {given}), 1})});
  Value product = c.Constant(1);
  int varying = -1;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    Value& size = sizes[axis];
    const Dim known = KnownElement(c.InputType(1), axis);
    if (const Dim result = c.OutputType(0).shape.dim(axis);
        c.sizes().Has(result)) {
      size = c.sizes().Size(c, result);
    } else if (known == -1) {
      size = rest;
    } else if (!known.is_symbol()) {
      size = c.Select(c.Op("Equal", {size, -1}), rest, size);
    }
    product = c.Mul(product, size);
    if (varying < 0 || size.rank() != 0) varying = axis;
  }
  const Value fits = c.Op("Equal", {product, total});
  const Value checked =
      CheckedAll(c, varying < 0 ? total : sizes[varying], fits,
                 "A row does not have as many elements as its new shape.");
  if (varying >= 0 && sizes[varying].rank() != 0) sizes[varying] = checked;
  return sizes;
}

absl::Status ConvertOwnShape(Lifting& c) {
  std::vector<Lifted> shapes;
  for (int input = 0; input < c.num_inputs(); ++input) {
    std::vector<Value> sizes(RankOfInput(c, input));
    for (int axis = 0; axis < sizes.size(); ++axis)
      sizes[axis] = c.batch().ForEachRow(
          c.Cast(SizeAlong(c, input, axis), c.OutputType(0).dtype));
    if (sizes.empty()) return c.Decline("one of its inputs is a scalar");
    shapes.emplace_back(Batched{c.Op("Pack", sizes, {{"axis", 1}})});
  }
  return c.ReturnLifted(std::move(shapes));
}

absl::Status ConvertOwnSize(Lifting& c) {
  return c.Return(c.Cast(CountElements(c), c.OutputType(0).dtype));
}

}  // namespace hoist
