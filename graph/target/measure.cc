#include "hoist/graph/target/measure.h"

#include <algorithm>

namespace hoist {

// An amount has a term for each product of symbols, so few are told apart.
Measure::Measure(absl::Span<const TensorType> parameters) {
  constexpr int kMostSymbols = 8;
  for (const TensorType& type : parameters) {
    for (const Dim size : type.shape.dims()) {
      if (size.is_symbol() && symbols_.size() < kMostSymbols &&
          std::ranges::count(symbols_, size) == 0)
        symbols_.push_back(size);
    }
  }
}

Amount Measure::Elements(absl::Span<const Dim> dims) const {
  Amount count = 1;
  for (const Dim size : dims) {
    const bool has_name =
        size.known() || std::ranges::count(symbols_, size) > 0;
    count = count * Amount::Of(has_name ? size : Dim());
  }
  return count;
}

Amount Measure::Elements(const Shape& shape) const {
  return shape.has_rank() ? Elements(shape.dims()) : Amount::Of(Dim());
}

Amount Measure::Bytes(const TensorType& type) const {
  // That of a short string.
  constexpr int kBytesIfNotFixed = 24;
  if (IsHandle(type.dtype)) return 0;
  const int bytes = ByteSize(type.dtype);
  return Elements(type.shape) * (bytes > 0 ? bytes : kBytesIfNotFixed);
}

}  // namespace hoist
