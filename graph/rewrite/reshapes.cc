#include "hoist/graph/rewrite/reshapes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/patterns.h"

namespace hoist {
namespace {

bool HasSameCount(const Shape& a, const Shape& b) {
  return a.has_rank() && b.has_rank() &&
         DivideProducts(a.dims(), b.dims()) == 1;
}

bool TakesAllInOrder(const Node& slice) {
  const auto strides = slice.inputs[3].type().Ints();
  const auto begin = slice.inputs[1].type().Ints();
  const auto steps =
      DecodeSlice(SliceMasks::FromAttrs(slice.attrs),
                  begin ? std::ssize(*begin) : -1, slice.inputs[0].rank());
  return steps && strides &&
         std::ranges::count(*strides, 1) == std::ssize(*begin) &&
         std::ranges::all_of(*steps, [&](const SliceStep& step) {
           return step.kind != SliceStep::Kind::kIndex ||
                  (*begin)[step.entry] == 0;
         });
}

bool MovesOnlyUnitAxes(const Node& transpose) {
  std::optional<std::vector<int64_t>> order = transpose.inputs[1].type().Ints();
  if (!order ||
      std::ranges::any_of(*order, [](int64_t axis) { return axis < 0; }))
    return false;
  std::erase_if(*order, [&](int64_t axis) {
    return transpose.inputs[0].shape().dim(axis) == 1;
  });
  return std::ranges::is_sorted(*order);
}

}  // namespace

bool IsReshape(const Node& node) {
  if (node.inputs.empty() || node.num_outputs() != 1) return false;
  const bool keeps_order = TraitsOf(node).Has(OpRole::kKeepsOrder) ||
                           (node.Is("Transpose") && MovesOnlyUnitAxes(node)) ||
                           (node.Is("StridedSlice") && TakesAllInOrder(node));
  return keeps_order && IsTransparent(node) &&
         HasSameCount(node.inputs[0].shape(), node.types[0].shape);
}

Value BeforeReshape(Value value) {
  return IsReshape(*value.node()) ? value.node()->inputs[0] : value;
}

std::optional<std::vector<int64_t>> AsPattern(const Shape& shape) {
  std::vector<int64_t> sizes(shape.dims().size());
  std::ranges::transform(shape.dims(), sizes.begin(), &Dim::value);
  const auto unknown = std::ranges::count(sizes, -1);
  if (unknown > 1 || (unknown == 1 && std::ranges::count(sizes, 0) > 0))
    return std::nullopt;
  return sizes;
}

Value ReshapeTo(Builder& b, Value x, const Shape& shape) {
  if (!x || x.shape().SameAs(shape)) return x;
  x = BeforeReshape(x);
  if (x.shape().SameAs(shape)) return x;
  const auto pattern = AsPattern(shape);
  if (!pattern || !shape.has_rank())
    return b.Fail(absl::UnimplementedError("the shape is not known"));
  const Value reshaped = b.Op("Reshape", {x, *pattern});
  if (reshaped) reshaped.node()->types[0].shape = shape;
  return reshaped;
}

}  // namespace hoist
