#include "hoist/graph/target/kernel.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {
namespace {

bool TakesTypes(const Kernel& kernel, const Node& node) {
  return std::ranges::all_of(kernel.types, [&](const Kernel::Types& types) {
    const AttrSignature* attr = node.op->FindAttr(types.attr);
    return attr == nullptr || attr->kind != "type" ||
           types.allowed.Contains(node.Attr<DType>(types.attr));
  });
}

std::string DescribeTypes(const Node& node) {
  std::vector<std::string> names;
  for (const AttrSignature& attr : node.op->attrs) {
    if (attr.kind == "type")
      names.push_back(DTypeName(node.Attr<DType>(attr.name)));
  }
  return absl::StrJoin(names, " and ");
}

absl::Status Lacks(const Node& node, std::string_view what) {
  return absl::UnimplementedError(absl::StrCat("has no ", node.op->name, what));
}

absl::Status CheckShape(const Kernel::Limits& limits, const Node& node,
                        const Shape& shape) {
  if (limits.max_rank == 0) return absl::OkStatus();
  if (!shape.has_rank()) return Lacks(node, " for a rank that is not known");
  if (shape.rank() > limits.max_rank) return Lacks(node, " for that many axes");
  if (shape.rank() > 1 && std::ranges::count(shape.dims(), Dim(0)) > 0)
    return Lacks(node, " that can be trusted with an empty tensor");
  using enum Kernel::UnknownSizes;
  const bool is_known_enough =
      limits.unknown_sizes == kAny || shape.IsFullyKnown() ||
      (limits.unknown_sizes == kRows && shape.Row().IsFullyKnown());
  return is_known_enough ? absl::OkStatus()
                         : Lacks(node, " for sizes that are not known");
}

absl::Status CheckConstants(const Kernel::Limits& limits, const Node& node) {
  int input = 0;
  for (int i = 0; limits.constant_inputs >> i != 0; ++i) {
    const ArgSignature& arg = node.op->inputs[i];
    if ((limits.constant_inputs >> i & 1) != 0 &&
        !node.inputs[input].type().Ints())
      return Lacks(node, absl::StrCat(" whose `", arg.name, "` is computed"));
    input += node.op->Count(arg, node.attrs);
  }
  return absl::OkStatus();
}

}  // namespace

Kernels KernelsOf(Kernels all, std::string_view op) {
  const auto found = std::ranges::equal_range(all, op, {}, &Kernel::op);
  return {found.data(), found.size()};
}

absl::StatusOr<const Kernel*> FindKernel(Kernels all, const Node& node) {
  const Kernels own = KernelsOf(all, node.op->name);
  if (own.empty()) return Lacks(node, "");
  const Kernel* kernel = std::ranges::find_if(
      own, [&](const Kernel& other) { return TakesTypes(other, node); });
  if (kernel == own.end()) return Lacks(node, " for " + DescribeTypes(node));
  for (const Value input : node.inputs)
    HOIST_RETURN_IF_ERROR(CheckShape(kernel->limits, node, input.shape()));
  for (const TensorType& type : node.types)
    HOIST_RETURN_IF_ERROR(CheckShape(kernel->limits, node, type.shape));
  HOIST_RETURN_IF_ERROR(CheckConstants(kernel->limits, node));
  return kernel;
}

}  // namespace hoist
