#include "hoist/graph/kernel_limits.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/pointwise.h"

namespace hoist {
namespace {

constexpr int kMaxBroadcastGroups = 5;
constexpr int kMaxSelectGroups = 8;
constexpr int kMaxIndexLength = 7;

// The highest rank that each kernel takes as its first input, or gives.
const absl::flat_hash_map<std::string_view, int>& MaxRanks() {
  static const auto* const kRanks =
      new absl::flat_hash_map<std::string_view, int>{
          {"ArgMax", 7},
          {"ArgMin", 7},
          {"MirrorPad", 5},
          {"MirrorPadGrad", 5},
          {"Pad", 6},
          {"PadV2", 6},
          {"ReverseV2", 8},
          {"Slice", 8},
          {"StridedSlice", 8},
          {"ReverseSequence", 5},
          {"StridedSliceGrad", 8},
          {"TensorStridedSliceUpdate", 8},
      };
  return *kRanks;
}

bool HasTooHighRank(const Node& node) {
  const auto limit = MaxRanks().find(node.op->name);
  if (limit == MaxRanks().end()) return false;
  // New axes do not count, as the kernel adds them afterwards.
  const int result = node.Is("StridedSlice") ? -1 : node.types[0].shape.rank();
  return std::max(node.inputs[0].rank(), result) > limit->second;
}

bool HasTooLongIndices(const Node& node) {
  const std::string_view op = node.op->name;
  if (op != "GatherNd" && !op.starts_with("ScatterNd") &&
      !op.starts_with("TensorScatter"))
    return false;
  const Value indices = node.inputs[op == "ScatterNd" ? 0 : 1];
  return indices.shape().dim(-1).value() > kMaxIndexLength;
}

// Kernels merge neighbouring axes along which the same operands are repeated.
// This counts the merged axes, taking an unknown size for one that is not 1.
int BroadcastGroups(absl::Span<const Shape> shapes) {
  int rank = 0;
  for (const Shape& shape : shapes) rank = std::max(rank, shape.rank());
  int groups = 0;
  std::optional<unsigned> previous;
  for (int axis = -rank; axis < 0; ++axis) {
    unsigned full = 0;
    for (int i = 0; i < shapes.size(); ++i) {
      if (shapes[i].Axis(axis) && shapes[i].dim(axis) != 1) full |= 1U << i;
    }
    if (full != 0 && std::exchange(previous, full) != full) ++groups;
  }
  return groups;
}

bool BroadcastsTooManyAxes(const Node& node) {
  if (node.types.empty() || node.types[0].shape.rank() <= kMaxBroadcastGroups)
    return false;
  if (node.Is("BroadcastTo")) {
    return BroadcastGroups({node.inputs[0].shape(), node.types[0].shape}) >
           kMaxBroadcastGroups;
  }
  return PointwiseKindOf(node.op->name) == PointwiseKind::kBroadcasting &&
         BroadcastGroups(ShapesOf(node.inputs)) >
             (node.Is("SelectV2") ? kMaxSelectGroups : kMaxBroadcastGroups);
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
  return absl::OkStatus();
}

}  // namespace hoist
