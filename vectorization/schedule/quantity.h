#ifndef HOIST_VECTORIZATION_SCHEDULE_QUANTITY_H_
#define HOIST_VECTORIZATION_SCHEDULE_QUANTITY_H_

#include <optional>
#include <string_view>

#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// A number that is known now, or that the graph computes as a float. So one
// formula serves a decision at either time.
class Quantity {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  Quantity(double number = 0) : number_(number) {}
  // `scalar` may have any numeric dtype.
  Quantity(Builder& b, Value scalar);

  std::optional<double> known() const {
    return b_ == nullptr ? std::optional(number_) : std::nullopt;
  }

  Value AsFloat(Builder& b) const;
  // Rounded down, and no higher than int32 allows.
  Value AsCount(Builder& b) const;

  friend Quantity operator+(const Quantity& x, const Quantity& y);
  friend Quantity operator*(const Quantity& x, const Quantity& y);
  friend Quantity operator/(const Quantity& x, const Quantity& y);
  friend Quantity Min(const Quantity& x, const Quantity& y);
  friend Quantity Max(const Quantity& x, const Quantity& y);

 private:
  // `result` counts if both are known.
  static Quantity Apply(std::string_view op, const Quantity& x,
                        const Quantity& y, double result);

  double number_ = 0;
  Builder* b_ = nullptr;
  Value value_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_QUANTITY_H_
