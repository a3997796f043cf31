#include "hoist/graph/target/target.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/target/kernel_limits.h"

namespace hoist {
namespace {

std::string_view FindTfLiteFault(const Node& node) {
  if (!node.Is("TensorListReserve")) return "";
  const auto& sizes = node.inputs[0].type().elements;
  const auto is_open = [](Dim size) {
    return size.known() && size.value() < 0;
  };
  // A list becomes one tensor, which it has to slice.
  constexpr int kMostItemAxes = 4;
  if (sizes && sizes->size() > kMostItemAxes)
    return "has no list of items with that many axes";
  return sizes && std::ranges::any_of(*sizes, is_open)
             ? "has no list of items whose shape is not known"
             : "";
}

std::string_view FindOnnxFault(const Node& node) {
  // tf2onnx multiplies by any other condition, and a NaN gets through.
  if (node.Is("SelectV2") && IsFloating(node.types[0].dtype) &&
      (node.types[0].dtype == DType::kHalf ||
       !node.inputs[0].node()->Is("IsInf")))
    return "would let NaNs through a SelectV2";
  if ((node.Is("Conv2D") || node.Is("DepthwiseConv2dNative")) &&
      !node.inputs[1].shape().IsFullyKnown())
    return "needs to know the shape of a filter";
  if (node.Is("ClipByValue") &&
      (node.inputs[1].rank() != 0 || node.inputs[2].rank() != 0))
    return "clips only to scalars";
  if (node.Is("TensorListStack") &&
      KindOf(*SkipIdentities(node.inputs[0]).node()) != NodeKind::kWhile)
    return "stacks only the list that a loop has just filled";
  return "";
}

const auto& Targets() {
  using enum Target::Compiled;
  static const std::array<Target, 6> kTargets = {{
      {.name = "tensorflow"},
      {.name = "hoist", .has_row_programs = true},
      {.name = "gpu", .kernels = GpuKernels(), .has_host = true},
      {.name = "xla",
       .kernels = XlaKernels(),
       .varying_sizes = Target::Sizes::kNone,
       .compiled = kAlways},
      {.name = "tflite",
       .kernels = TfLiteKernels(),
       .find_fault = FindTfLiteFault,
       .varying_sizes = Target::Sizes::kOfBranches,
       .compiled = kNever},
      {.name = "onnx",
       .kernels = OnnxKernels(),
       .find_fault = FindOnnxFault,
       .varying_sizes = Target::Sizes::kOfBranches,
       .compiled = kNever,
       .has_frail_functions = true},
  }};
  return kTargets;
}

}  // namespace

const Target& Target::Stock() { return Targets()[0]; }
const Target& Target::Xla() { return **Named("xla"); }

absl::StatusOr<const Target*> Target::Named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Target& target : Targets()) {
    if (target.name == name) return &target;
    names.push_back(target.name);
  }
  return absl::InvalidArgumentError(absl::StrCat("the target is one of ",
                                                 absl::StrJoin(names, ", "),
                                                 "; not '", name, "'"));
}

bool Target::Has(std::string_view op) const {
  return kernels.empty() || !KernelsOf(kernels, op).empty();
}

absl::Status Target::CheckLegal(const Node& node) const {
  HOIST_RETURN_IF_ERROR(CheckKernelLimits(node));
  if (kernels.empty() || node.op->is_function) return absl::OkStatus();
  const absl::StatusOr<const Kernel*> kernel = FindKernel(kernels, node);
  if (!kernel.ok()) return Refusal(kernel.status().message());
  const std::string_view fault = find_fault != nullptr ? find_fault(node) : "";
  return fault.empty() ? absl::OkStatus() : Refusal(fault);
}

bool Target::NeedsRows(const Node& node) const {
  const Kernels own = KernelsOf(kernels, node.op->name);
  return !own.empty() && own[0].limits.needs_rows &&
         !std::ranges::all_of(node.inputs, [&](Value input) {
           return input.shape().NumElements().value() > 0 &&
                  node.types[0].shape.IsFullyKnown();
         });
}

absl::Status Target::Refusal(std::string_view what) const {
  return absl::UnimplementedError(absl::StrCat("the target ", name, " ", what));
}

}  // namespace hoist
