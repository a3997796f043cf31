#ifndef HOIST_GRAPH_IR_SHAPE_H_
#define HOIST_GRAPH_IR_SHAPE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

namespace hoist {

// What is known of an integer before the graph runs: its value, nothing, or a
// symbol. A symbol stands for a size, so it is never negative, and within one
// run of one graph it has one value.
class Dim {
 public:
  constexpr Dim() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  constexpr Dim(int64_t value)
      : code_(value >= kLowestValue ? value : kUnknown) {}

  static constexpr Dim Symbol(int64_t id) {
    Dim dim;
    dim.code_ = kUnknown + 1 + id;
    return dim;
  }

  bool known() const { return code_ >= kLowestValue; }
  bool is_symbol() const { return !known() && code_ != kUnknown; }
  // The value if it is known, or else -1.
  int64_t value() const { return known() ? code_ : -1; }

  // Whether the two are certain to be equal when the graph runs.
  bool SameAs(Dim other) const {
    return code_ == other.code_ && code_ != kUnknown;
  }

  // Whether the two say the same; `dim == 1` asks if it is known to be 1.
  friend bool operator==(Dim, Dim) = default;

  template <typename H>
  friend H AbslHashValue(H state, Dim dim) {
    return H::combine(std::move(state), dim.code_);
  }

 private:
  static constexpr int64_t kUnknown = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kLowestValue = kUnknown / 2;

  int64_t code_ = kUnknown;
};

// These give an unknown result on overflow and on division by zero.
Dim operator+(Dim a, Dim b);
Dim operator-(Dim a, Dim b);
Dim operator*(Dim a, Dim b);
Dim operator/(Dim a, Dim b);

using Dims = absl::InlinedVector<Dim, 4>;

// The values of `dims`, if all are known.
std::optional<std::vector<int64_t>> KnownValues(absl::Span<const Dim> dims);

// What is known of a tensor's shape before the graph runs.
class Shape {
 public:
  // Of unknown rank.
  Shape() = default;
  // Negative sizes are taken as unknown.
  explicit Shape(Dims dims);

  static Shape Scalar() { return Shape(Dims()); }
  static Shape Vector(Dim size) { return Shape(Dims{size}); }
  // Of unknown rank if `rank` is negative or beyond what TensorFlow allows.
  static Shape OfRank(int64_t rank);
  // Of unknown rank, yet the same as every other shape with that symbol.
  static Shape Symbolic(Dim symbol);

  bool has_rank() const { return has_rank_; }
  // -1 if unknown.
  int rank() const { return has_rank_ ? static_cast<int>(dims_.size()) : -1; }
  // Empty if the rank is unknown.
  const Dims& dims() const { return dims_; }
  // A negative axis counts from the end. Unknown if there is no such axis.
  Dim dim(int64_t axis) const;
  Dim symbol() const { return symbol_; }

  // `axis` counted from the front, if the rank is known and has that axis.
  std::optional<int> Axis(int64_t axis) const;

  bool IsFullyKnown() const;
  Dim NumElements() const;

  // Whether the two are certain to be equal when the graph runs.
  bool SameAs(const Shape& other) const;
  // Whether the two can be equal.
  bool IsCompatibleWith(const Shape& other) const;
  // Whether this has the rank and every size that `other` knows.
  bool Refines(const Shape& other) const;

  // The shape of `rows` such tensors, and of one row of this one.
  Shape Batched(Dim rows) const;
  Shape Row() const;

  // For example "[?,3]"; "*" for an unknown rank.
  std::string ToString() const;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  Dims dims_;
  Dim symbol_;
  bool has_rank_ = false;
};

// All that is known of something that both describe. `a` wins a conflict.
Dim Merge(Dim a, Dim b);
Shape Merge(const Shape& a, const Shape& b);

// What is known of something that one or the other describes.
Dim Join(Dim a, Dim b);
Shape Join(const Shape& a, const Shape& b);

// The shape that two operands broadcast to.
Shape Broadcast(const Shape& a, const Shape& b);
// Whether broadcasting them is certain to succeed.
bool AlwaysBroadcast(const Shape& a, const Shape& b);

// The product of `numerator` over that of `denominator`, if what remains after
// cancelling is one whole number or one symbol.
Dim DivideProducts(Dims numerator, const Dims& denominator);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_SHAPE_H_
