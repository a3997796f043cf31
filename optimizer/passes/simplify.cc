#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/graph/control_flow.h"
#include "hoist/graph/inliner.h"
#include "hoist/graph/strided_slice.h"
#include "hoist/optimizer/pass.h"
#include "hoist/optimizer/passes/sweep.h"

namespace hoist {
namespace {

// Whether a rewrite may look through `node`.
bool IsTransparent(const Node& node) {
  return node.generated && node.control_inputs.empty() &&
         !HasGradientOverride(node);
}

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

// Whether `node` is certain to give the elements of its first input, in order.
bool IsReshape(const Node& node) {
  if (!IsTransparent(node) || node.inputs.empty() || node.num_outputs() != 1)
    return false;
  const bool keeps_order = node.Is("Reshape") || node.Is("ExpandDims") ||
                           node.Is("Squeeze") || node.Is("BroadcastTo") ||
                           (node.Is("Transpose") && MovesOnlyUnitAxes(node)) ||
                           (node.Is("StridedSlice") && TakesAllInOrder(node));
  return keeps_order &&
         HasSameCount(node.inputs[0].shape(), node.types[0].shape);
}

// `shape` as a constant, which may have one -1.
std::optional<std::vector<int64_t>> AsPattern(const Shape& shape) {
  std::vector<int64_t> sizes(shape.dims().size());
  std::ranges::transform(shape.dims(), sizes.begin(), &Dim::value);
  const auto unknown = std::ranges::count(sizes, -1);
  if (unknown > 1 || (unknown == 1 && std::ranges::count(sizes, 0) > 0))
    return std::nullopt;
  return sizes;
}

Value SimplifyReshape(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  Value source = node.inputs[0];
  if (IsReshape(*source.node())) source = source.node()->inputs[0];
  if (source.shape().SameAs(shape)) return source;
  const auto pattern = AsPattern(shape);
  const bool is_cheap =
      node.Is("ExpandDims") || node.Is("Squeeze") ||
      (node.Is("Reshape") && node.inputs[1].node()->Is("Const"));
  if (is_cheap && source == node.inputs[0]) return {};
  if (pattern) return b.Reshape(source, *pattern);
  return node.Is("Reshape") && source != node.inputs[0]
             ? b.Reshape(source, node.inputs[1])
             : Value();
}

Value SimplifyTranspose(Builder& b, const Node& node) {
  const Node& inner = *node.inputs[0].node();
  if (!inner.Is("Transpose") || !IsTransparent(inner)) return {};
  const Value order = b.Gather(inner.inputs[1], node.inputs[1]);
  return order.type().Ints() ? b.Transpose(inner.inputs[0], order) : Value();
}

Value SimplifyNode(Builder& b, Node& node) {
  if (!IsTransparent(node) || node.num_outputs() != 1 || node.inputs.empty())
    return {};
  if (node.Is("Identity"))
    return node.device == node.inputs[0].node()->device || node.device.empty()
               ? node.inputs[0]
               : Value();
  if (IsReshape(node)) return SimplifyReshape(b, node);
  if (node.Is("Transpose")) return SimplifyTranspose(b, node);
  return {};
}

}  // namespace

absl::StatusOr<bool> Simplify(PassContext& context) {
  return OnRewrittenGraphs(context.module,
                           [&](Graph& graph) -> absl::StatusOr<bool> {
                             // A new constant would not be in the frame of the
                             // nodes that use it.
                             if (HasFrames(graph)) return false;
                             return Sweep(context.module, graph, SimplifyNode);
                           });
}

}  // namespace hoist
