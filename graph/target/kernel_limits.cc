#include "hoist/graph/target/kernel_limits.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

constexpr int kMaxBroadcastGroups = MaxBroadcastAxes().count;
constexpr int kMaxIndexLength = 7;

bool HasTooHighRank(const Node& node) {
  const OpTraits& traits = TraitsOf(node);
  return (traits.max_input_rank &&
          node.inputs[0].rank() > traits.max_input_rank) ||
         (traits.max_result_rank &&
          node.types[0].shape.rank() > traits.max_result_rank);
}

bool HasTooLongIndices(const Node& node) {
  const std::optional<int> indices = TraitsOf(node).index_vectors;
  return indices &&
         node.inputs[*indices].shape().dim(-1).value() > kMaxIndexLength;
}

// Whether it can be that along `axis`, counted from the end, the operands in
// the mask `full` have a size other than 1, and only they.
bool MayBeFull(absl::Span<const Shape> shapes, int axis, unsigned full) {
  const auto size = [&](int i) {
    return shapes[i].has_rank() && !shapes[i].Axis(axis) ? Dim(1)
                                                         : shapes[i].dim(axis);
  };
  const auto is_full = [&](int i) { return (full >> i & 1) != 0; };
  for (int i = 0; i < shapes.size(); ++i) {
    if (size(i).known() && is_full(i) == (size(i) == 1)) return false;
    for (int j = 0; j < i; ++j) {
      if (size(i).SameAs(size(j)) && is_full(i) != is_full(j)) return false;
    }
  }
  return true;
}

// Kernels merge neighbouring axes along which the same operands are repeated.
// This is the most merged axes that there can be, whatever the unknown sizes.
int BroadcastGroups(absl::Span<const Shape> shapes) {
  int rank = 0;
  for (const Shape& shape : shapes) rank = std::max(rank, shape.rank());
  // By which operands are full in the last group; 0 where none can end so.
  std::vector<int> most(1U << shapes.size());
  for (int axis = -rank; axis < 0; ++axis) {
    std::vector<int> next = most;
    for (unsigned full = 1; full < most.size(); ++full) {
      if (!MayBeFull(shapes, axis, full)) continue;
      for (unsigned last = 0; last < most.size(); ++last) {
        if (last != full) next[full] = std::max(next[full], most[last] + 1);
      }
    }
    most = std::move(next);
  }
  return std::ranges::max(most);
}

bool BroadcastsTooManyAxes(const Node& node) {
  if (node.types.empty() || node.types[0].shape.rank() <= kMaxBroadcastGroups)
    return false;
  if (node.Is("BroadcastTo")) {
    return BroadcastGroups({node.inputs[0].shape(), node.types[0].shape}) >
           kMaxBroadcastGroups;
  }
  const OpTraits& traits = TraitsOf(node);
  return traits.layout == Layout::kBroadcasting &&
         BroadcastGroups(ShapesOf(node.inputs)) > traits.max_broadcast_axes;
}

// The gradient of a reduction spreads its result over its input again.
bool SpreadsOverTooManyAxes(const Node& reduction) {
  const Shape& shape = reduction.inputs[0].shape();
  if (shape.rank() <= kMaxBroadcastGroups) return false;
  const auto axes = reduction.inputs[1].type().Ints();
  if (!axes) return true;
  Dims kept = shape.dims();
  for (const int64_t axis : *axes) {
    if (const auto position = shape.Axis(axis)) kept[*position] = 1;
  }
  return BroadcastGroups({shape, Shape(kept)}) > kMaxBroadcastGroups;
}

// A graph that ran must still train.
bool GradientHasTooManyAxes(const Node& node) {
  if (node.inputs.empty() || !IsInexact(node.inputs[0].dtype())) return false;
  const OpTraits& traits = TraitsOf(node);
  if (traits.max_gradient_rank)
    return node.inputs[0].rank() > traits.max_gradient_rank;
  return traits.layout == Layout::kReduction &&
         IsInexact(node.types[0].dtype) && SpreadsOverTooManyAxes(node);
}

}  // namespace

absl::Status CheckKernelLimits(const Node& node) {
  for (const AttrSignature& attr : node.op->attrs) {
    if (attr.allowed_types.empty() || attr.kind != "type") continue;
    const auto dtype = node.Attr<DType>(attr.name);
    if (std::ranges::find(attr.allowed_types, dtype) ==
        attr.allowed_types.end()) {
      return absl::UnimplementedError(
          absl::StrCat("TensorFlow has no ", node.op->name, " kernel for ",
                       DTypeName(dtype)));
    }
  }
  if (HasTooHighRank(node) || HasTooLongIndices(node) ||
      BroadcastsTooManyAxes(node)) {
    return absl::UnimplementedError(absl::StrCat(
        "TensorFlow has no ", node.op->name, " kernel for that many axes"));
  }
  if (GradientHasTooManyAxes(node)) {
    return absl::UnimplementedError(
        absl::StrCat("TensorFlow has no gradient of ", node.op->name,
                     " for that many axes"));
  }
  return absl::OkStatus();
}

}  // namespace hoist
