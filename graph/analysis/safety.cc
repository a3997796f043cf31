#include "hoist/graph/analysis/safety.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/preconditions.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

// Whether that input is in the first argument, or has the dtype of the data.
bool IsData(const Node& node, int input) {
  const int in_first = node.op->Count(node.op->inputs[0], node.attrs);
  if (input < in_first) return true;
  const std::string& dtype = node.op->inputs[input - in_first + 1].type_attr;
  return dtype == "T" || dtype == "element_dtype";
}

}  // namespace

std::optional<double> ConstantNumber(Value value) {
  if (const std::optional<int64_t> number = value.type().Int())
    return static_cast<double>(*number);
  const Node& source = *SkipIdentities(value).node();
  return source.Is("Const") ? SingleNumber(*source.attrs.Find("value"))
                            : std::nullopt;
}

bool ShapesSuit(const Node& node) {
  const OpTraits& traits = TraitsOf(node);
  if (traits.layout == Layout::kBroadcasting) return AllBroadcast(node);
  if (traits.is_pointwise())
    return node.num_inputs() == 1 || AllSameShape(node);
  return traits.precondition != nullptr && traits.precondition(node);
}

bool IsSensitive(const Node& node, int input) {
  const Value value = node.inputs[input];
  switch (TraitsOf(node).failure) {
    case Failure::kNeverFails:
      return false;
    case Failure::kFailsOnDivisors:
      return input == 1 && IsInteger(value.dtype()) &&
             ConstantNumber(value).value_or(0) <= 0;
    case Failure::kFailsOnIndices:
      return IsInteger(value.dtype()) && !IsData(node, input);
    case Failure::kFailsOnShape:
      return input == 0;
    case Failure::kMayFail:
      break;
  }
  return true;
}

Smoothness SmoothnessOf(const Node& node) {
  const auto is_plain_number = [&](int input) {
    return std::isnormal(ConstantNumber(node.inputs[input]).value_or(0));
  };
  const bool only_scales =
      (node.Is("Mul") && (is_plain_number(0) || is_plain_number(1))) ||
      (node.Is("RealDiv") && is_plain_number(1));
  // A function's own nodes are looked at one by one.
  if (only_scales || KindOf(node) != NodeKind::kPlain ||
      std::ranges::none_of(node.types, IsInexact, &TensorType::dtype))
    return Smoothness::kLinear;
  return TraitsOf(node).smoothness;
}

bool IsFiniteConstant(Value value) {
  const std::optional<double> number = ConstantNumber(value);
  return number && std::isfinite(*number);
}

}  // namespace hoist
