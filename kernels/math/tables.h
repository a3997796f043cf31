// Tables for avx512-inl.h, which the compiler computes.

#ifndef HOIST_KERNELS_MATH_TABLES_H_
#define HOIST_KERNELS_MATH_TABLES_H_

#include <array>
#include <cstddef>
#include <numbers>

namespace hoist {

template <size_t kSize>
using Table = std::array<float, kSize>;

// Entry i of table k is the coefficient of power k on piece i.
template <size_t kTerms, size_t kSize>
using Pieces = std::array<Table<kSize>, kTerms>;

// The functions of <cmath> are not constexpr yet. These serve small arguments.
constexpr double SeriesExpm1(double x) {
  double sum = 0;
  for (int n = 90; n > 0; --n) sum = (1 + sum) * x / n;
  return sum;
}

constexpr double SeriesCos(double x) {
  double sum = 1;
  for (int n = 30; n > 0; n -= 2) sum = 1 - sum * x * x / (n * (n - 1));
  return sum;
}

// Stores, as the powers from `lowest` on, the polynomial that meets `f` at the
// Chebyshev nodes between `from` and `to`.
template <size_t kTerms, size_t kSize, typename Function>
constexpr void FitPiece(Pieces<kTerms, kSize>& pieces, int piece, int lowest,
                        double from, double to, Function f) {
  const int count = kTerms - lowest;
  std::array<double, kTerms> nodes{};
  std::array<double, kTerms> terms{};
  for (int i = 0; i < count; ++i) {
    nodes[i] = (from + to +
                (to - from) * SeriesCos(std::numbers::pi * (i + 0.5) / count)) /
               2;
    terms[i] = f(nodes[i]);
  }
  // Newton's divided differences, which are then multiplied out.
  for (int order = 1; order < count; ++order) {
    for (int i = count - 1; i >= order; --i)
      terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
  }
  for (int node = count - 2; node >= 0; --node) {
    for (int i = node; i < count - 1; ++i)
      terms[i] -= nodes[node] * terms[i + 1];
  }
  for (int i = 0; i < count; ++i)
    pieces[lowest + i][piece] = static_cast<float>(terms[i]);
}

// 2^(i / 16)
inline constexpr Table<16> kSixteenthPowers = [] {
  Table<16> table{};
  for (int i = 0; i < 16; ++i)
    table[i] = static_cast<float>(1 + SeriesExpm1(std::numbers::ln2 * i / 16));
  return table;
}();

// ln(1 + f) / f, for 1 + f from 0.75 to 1.5, by the first four bits of its
// mantissa.
inline constexpr Pieces<4, 16> kLogPieces = [] {
  Pieces<4, 16> pieces{};
  for (int i = 0; i < 16; ++i) {
    const double width = i < 8 ? 1.0 / 16 : 1.0 / 32;
    const double from = (i < 8 ? i : i - 16) * width;
    FitPiece(pieces, i, 0, from, from + width, [](double f) {
      double sum = 0;
      for (int n = 60; n > 0; --n) sum = 1.0 / n - f * sum;
      return sum;
    });
  }
  return pieces;
}();

// The pieces of tanh(x) go by the last two bits of the exponent of x +
// kTanhShift and the first three of its mantissa. Just before the 32nd ends,
// tanh rounds to 1.
inline constexpr float kTanhShift = 0.625;
inline constexpr float kTanhIsOne = 9.37F;

constexpr double TanhStart(int position) {
  const int step = position + 2;
  return (8 + step % 8) * (1 << step / 8) / 16.0 - kTanhShift;
}

// The index that the bits give for the piece at `position`.
constexpr int TanhPiece(int position) { return (position + 18) % 32; }

inline constexpr Table<32> kTanhStarts = [] {
  Table<32> starts{};
  for (int i = 0; i < 32; ++i)
    starts[TanhPiece(i)] = static_cast<float>(TanhStart(i));
  return starts;
}();

// In the distance from the start of the piece.
inline constexpr Pieces<5, 32> kTanhPieces = [] {
  const auto tanh = [](double x) {
    return SeriesExpm1(2 * x) / (SeriesExpm1(2 * x) + 2);
  };
  Pieces<5, 32> pieces{};
  FitPiece(pieces, TanhPiece(0), 1, 0, TanhStart(1),
           [&](double x) { return tanh(x) / x; });
  for (int i = 1; i < 32; ++i) {
    FitPiece(pieces, TanhPiece(i), 0, 0, TanhStart(i + 1) - TanhStart(i),
             [&](double t) { return tanh(TanhStart(i) + t); });
  }
  return pieces;
}();

}  // namespace hoist

#endif  // HOIST_KERNELS_MATH_TABLES_H_
