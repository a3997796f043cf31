// The constants of the approximations in math-inl.h, lowest power first.

#ifndef HOIST_KERNELS_MATH_POLYNOMIALS_H_
#define HOIST_KERNELS_MATH_POLYNOMIALS_H_

#include <array>
#include <cstddef>

namespace hoist {

// sign / first!, then each `step` factorials further with the sign times
// `turn`.
template <typename T, size_t kSize>
constexpr std::array<T, kSize> TaylorSeries(int first, int step, double sign,
                                            double turn) {
  std::array<T, kSize> terms{};
  double factorial = 1;
  int n = 0;
  for (T& term : terms) {
    while (n < first) factorial *= ++n;
    term = static_cast<T>(sign / factorial);
    first += step;
    sign *= turn;
  }
  return terms;
}

template <typename T>
struct Constants;

template <>
struct Constants<float> {
  // The first part is so short that its product with an exponent is exact.
  static constexpr std::array kLn2 = {0.693359375f, -2.12194440e-4f};
  static constexpr std::array kHalfPi = {0x1.921fb6p0f, -0x1.777a5cp-25f,
                                         -0x1.ee59dap-50f};
  // (e^r - 1 - r) / r^2 for |r| <= ln(2) / 2, and (ln(1 + f) - f) / f^2 for
  // 1 + f within a factor of sqrt(2) of 1. Both are minimax fits, for relative
  // errors in e^r - 1 and ln(1 + f) of 1.3e-8 and 3.0e-8.
  static constexpr std::array kExp = {0.49999997f, 0.166665435f, 0.0416672006f,
                                      0.00836658012f, 0.00138825097f};
  static constexpr std::array kLog = {
      -0.499999911f, 0.333339512f, -0.250017554f, 0.199620724f,
      -0.16570507f,  0.149179742f, -0.143075272f, 0.0873484612f};
  // (sin(r) - r) / r^3 and (cos(r) - 1) / r^2, in r^2, for |r| <= pi / 4.
  static constexpr auto kSin = TaylorSeries<float, 4>(3, 2, -1, -1);
  static constexpr auto kCos = TaylorSeries<float, 5>(2, 2, -1, -1);
};

template <>
struct Constants<double> {
  static constexpr std::array kLn2 = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
  static constexpr std::array kHalfPi = {
      0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110};
  static constexpr auto kExp = TaylorSeries<double, 12>(2, 1, 1, 1);
  // (2 atanh(s) - 2 s) / s^3, in s^2.
  static constexpr std::array kAtanh = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                        2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17,
                                        2.0 / 19, 2.0 / 21};
  static constexpr auto kSin = TaylorSeries<double, 8>(3, 2, -1, -1);
  static constexpr auto kCos = TaylorSeries<double, 8>(2, 2, -1, -1);
};

// erf(x) / x is the one over the other, in x^2, up to where erf(x) rounds to 1
// in a float. It is a minimax fit, for a relative error of 1.9e-8.
inline constexpr float kErfIsOne = 3.92f;
inline constexpr std::array kErfAbove = {1.12837911f,     0.19040677f,
                                         0.0527487621f,   0.00376563007f,
                                         0.000284883106f, 2.0500861e-6f};
inline constexpr std::array kErfBelow = {1.0f,           0.502076328f,
                                         0.114109233f,   0.0149692427f,
                                         0.00116253889f, 3.80917227e-5f};

}  // namespace hoist

#endif  // HOIST_KERNELS_MATH_POLYNOMIALS_H_
