#include "hoist/graph/rewrite/reductions.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace hoist {

std::optional<std::vector<int64_t>> ReducedAxes(const Node& node) {
  std::optional<std::vector<int64_t>> axes = node.inputs[1].type().Ints();
  if (!axes) return std::nullopt;
  for (int64_t& axis : *axes)
    axis = node.inputs[0].shape().Axis(axis).value_or(-1);
  std::ranges::sort(*axes);
  const bool is_valid = std::ranges::count(*axes, -1) == 0 &&
                        std::ranges::adjacent_find(*axes) == axes->end();
  return is_valid ? axes : std::nullopt;
}

Value Lowest(Builder& b, DType dtype) {
  if (!IsInteger(dtype))
    return b.Constant(-std::numeric_limits<double>::infinity(), dtype);
  const bool is_signed = dtype == DType::kInt8 || dtype == DType::kInt16 ||
                         dtype == DType::kInt32 || dtype == DType::kInt64;
  return b.Constant(is_signed ? std::numeric_limits<int64_t>::min() >>
                                    (64 - 8 * ByteSize(dtype))
                              : 0,
                    dtype);
}

Value Neutral(Builder& b, std::string_view op, DType dtype) {
  if (op.ends_with("Max")) return Lowest(b, dtype);
  if (op.ends_with("Min"))
    return b.Op(IsInteger(dtype) ? "Invert" : "Neg", {Lowest(b, dtype)});
  return b.Constant(op == "All" || op == "Prod" || op == "Cumprod" ? 1 : 0,
                    dtype);
}

// The neutral number is infinite, so a factor leaves it as it is.
Value WithFillersShare(Builder& b, Value best, Value neutral, Value items,
                       Value places) {
  const auto count = [&](Value n) {
    return b.Cast(b.Op("Maximum", {n, 1}), DType::kFloat);
  };
  const Value factor =
      b.Cast(b.Op("RealDiv", {count(places), count(items)}), best.dtype());
  return b.Mul(best, b.Select(b.Op("Equal", {best, neutral}), factor, 1));
}

}  // namespace hoist
