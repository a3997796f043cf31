#include "hoist/graph/ir/shape.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace hoist {
namespace {

constexpr int kMaxRank = 254;

Dim BroadcastDim(Dim a, Dim b) {
  if (a == 1) return b;
  if (b == 1 || a.SameAs(b) || a.known()) return a;
  return b.known() ? b : Dim();
}

template <typename Combine>
Shape CombineDims(const Shape& a, const Shape& b, Combine combine) {
  Dims dims = a.dims();
  for (int i = 0; i < a.rank(); ++i) dims[i] = combine(dims[i], b.dim(i));
  return Shape(std::move(dims));
}

}  // namespace

Dim operator+(Dim a, Dim b) {
  if (a == 0) return b;
  if (b == 0) return a;
  int64_t sum = 0;
  if (!a.known() || !b.known() ||
      __builtin_add_overflow(a.value(), b.value(), &sum))
    return {};
  return sum;
}

Dim operator-(Dim a, Dim b) { return a.SameAs(b) ? 0 : a + b * -1; }

Dim operator*(Dim a, Dim b) {
  if (a == 1 || b == 0) return b;
  if (b == 1 || a == 0) return a;
  int64_t product = 0;
  if (!a.known() || !b.known() ||
      __builtin_mul_overflow(a.value(), b.value(), &product))
    return {};
  return product;
}

Dim operator/(Dim a, Dim b) {
  if (b == 1) return a;
  if (!a.known() || !b.known() || b == 0) return {};
  return a.value() / b.value();
}

std::optional<std::vector<int64_t>> KnownValues(absl::Span<const Dim> dims) {
  if (!std::ranges::all_of(dims, &Dim::known)) return std::nullopt;
  std::vector<int64_t> values(dims.size());
  std::ranges::transform(dims, values.begin(), &Dim::value);
  return values;
}

Shape::Shape(Dims dims) : dims_(std::move(dims)), has_rank_(true) {
  for (Dim& dim : dims_) {
    if (dim.known() && dim.value() < 0) dim = Dim();
  }
}

Shape Shape::OfRank(int64_t rank) {
  return rank < 0 || rank > kMaxRank ? Shape() : Shape(Dims(rank));
}

Shape Shape::Symbolic(Dim symbol) {
  Shape shape;
  if (symbol.is_symbol()) shape.symbol_ = symbol;
  return shape;
}

Dim Shape::dim(int64_t axis) const {
  const std::optional<int> index = Axis(axis);
  return index ? dims_[*index] : Dim();
}

std::optional<int> Shape::Axis(int64_t axis) const {
  if (!has_rank_ || axis < -rank() || axis >= rank()) return std::nullopt;
  return axis < 0 ? axis + rank() : axis;
}

bool Shape::IsFullyKnown() const {
  return has_rank_ && std::ranges::all_of(dims_, &Dim::known);
}

Dim Shape::NumElements() const {
  if (!has_rank_) return {};
  Dim count = 1;
  for (const Dim dim : dims_) count = count * dim;
  return count;
}

bool Shape::SameAs(const Shape& other) const {
  if (!has_rank_ || !other.has_rank_) return symbol_.SameAs(other.symbol_);
  return std::ranges::equal(dims_, other.dims_, &Dim::SameAs);
}

bool Shape::IsCompatibleWith(const Shape& other) const {
  return !has_rank_ || !other.has_rank_ ||
         std::ranges::equal(dims_, other.dims_, [](Dim a, Dim b) {
           return !a.known() || !b.known() || a == b;
         });
}

bool Shape::Refines(const Shape& other) const {
  if (!other.has_rank_) return true;
  return has_rank_ &&
         std::ranges::equal(dims_, other.dims_, [](Dim mine, Dim theirs) {
           return !theirs.known() || mine == theirs;
         });
}

Shape Shape::Batched(Dim rows) const {
  if (!has_rank_) return {};
  Dims dims = dims_;
  dims.insert(dims.begin(), rows);
  return Shape(std::move(dims));
}

Shape Shape::Row() const {
  return rank() < 1 ? Shape() : Shape(Dims(dims_.begin() + 1, dims_.end()));
}

std::string Shape::ToString() const {
  if (!has_rank_) return "*";
  std::string text = "[";
  for (const Dim dim : dims_) {
    if (text.size() > 1) text += ',';
    text += dim.known() ? std::to_string(dim.value()) : "?";
  }
  return text + "]";
}

Dim Merge(Dim a, Dim b) {
  return a.known() || (a.is_symbol() && !b.known()) ? a : b;
}

Shape Merge(const Shape& a, const Shape& b) {
  if (!a.has_rank()) return b.has_rank() || !a.symbol().is_symbol() ? b : a;
  if (a.rank() != b.rank()) return a;
  return CombineDims(a, b, [](Dim x, Dim y) { return Merge(x, y); });
}

Dim Join(Dim a, Dim b) { return a == b ? a : Dim(); }

Shape Join(const Shape& a, const Shape& b) {
  if (a == b) return a;
  if (!a.has_rank() || a.rank() != b.rank()) return {};
  return CombineDims(a, b, [](Dim x, Dim y) { return Join(x, y); });
}

Shape Broadcast(const Shape& a, const Shape& b) {
  if (b.rank() == 0 || a.SameAs(b)) return a;
  if (a.rank() == 0) return b;
  if (!a.has_rank() || !b.has_rank()) return {};
  const int rank = std::max(a.rank(), b.rank());
  Dims dims(rank);
  for (int i = 1; i <= rank; ++i) {
    dims[rank - i] = BroadcastDim(i <= a.rank() ? a.dim(-i) : 1,
                                  i <= b.rank() ? b.dim(-i) : 1);
  }
  return Shape(std::move(dims));
}

bool AlwaysBroadcast(const Shape& a, const Shape& b) {
  if (a.rank() == 0 || b.rank() == 0 || a.SameAs(b)) return true;
  for (int i = 1; i <= std::min(a.rank(), b.rank()); ++i) {
    if (a.dim(-i) != 1 && b.dim(-i) != 1 && !a.dim(-i).SameAs(b.dim(-i)))
      return false;
  }
  return a.has_rank() && b.has_rank();
}

Dim DivideProducts(Dims numerator, const Dims& denominator) {
  Dim divisor = 1;
  for (const Dim dim : denominator) {
    const auto twin = std::ranges::find(numerator, dim);
    if (dim.is_symbol() && twin != numerator.end()) {
      *twin = 1;
    } else {
      divisor = divisor * dim;
    }
  }
  Dim number = 1;
  Dim rest = 1;
  for (const Dim dim : numerator) {
    Dim& product = dim.known() ? number : rest;
    product = product * dim;
  }
  const Dim quotient = number / divisor;
  return quotient.known() && quotient * divisor == number ? quotient * rest
                                                          : Dim();
}

}  // namespace hoist
