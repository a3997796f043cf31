#include "hoist/vectorization/schedule/quantity.h"

#include <cmath>
#include <cstdint>

namespace hoist {

Quantity::Quantity(Builder& b, Value scalar) {
  if (const std::optional<int64_t> number = scalar.type().Int()) {
    number_ = static_cast<double>(*number);
  } else {
    b_ = &b;
    value_ = b.Cast(scalar, DType::kFloat);
  }
}

Value Quantity::AsFloat(Builder& b) const {
  return known() ? b.Constant(number_) : value_;
}

Value Quantity::AsCount(Builder& b) const {
  const Quantity count = Min(*this, 1 << 30);
  return known() ? b.Constant(static_cast<int64_t>(count.number_))
                 : b.Cast(count.value_, DType::kInt32);
}

Quantity Quantity::Apply(std::string_view op, const Quantity& x,
                         const Quantity& y, double result) {
  Builder* b = x.known() ? y.b_ : x.b_;
  if (b == nullptr) return result;
  return {*b, b->Op(op, {x.AsFloat(*b), y.AsFloat(*b)})};
}

Quantity operator+(const Quantity& x, const Quantity& y) {
  if (x.known() == 0) return y;
  return y.known() == 0 ? x
                        : Quantity::Apply("AddV2", x, y, x.number_ + y.number_);
}

Quantity operator*(const Quantity& x, const Quantity& y) {
  if (x.known() == 1) return y;
  return y.known() == 1 ? x
                        : Quantity::Apply("Mul", x, y, x.number_ * y.number_);
}

Quantity operator/(const Quantity& x, const Quantity& y) {
  return Quantity::Apply("RealDiv", x, y, x.number_ / y.number_);
}

Quantity Min(const Quantity& x, const Quantity& y) {
  return Quantity::Apply("Minimum", x, y, std::fmin(x.number_, y.number_));
}

Quantity Max(const Quantity& x, const Quantity& y) {
  return Quantity::Apply("Maximum", x, y, std::fmax(x.number_, y.number_));
}

}  // namespace hoist
