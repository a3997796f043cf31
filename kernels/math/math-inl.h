// The unary ops on one vector. This file is included once for each SIMD target.
//
// Asin, Acos and Atan are Highway's. //benchmarks:math compares the others:
// - Highway's are wrong on part of the range, but for its Tanh, which takes 1.5
//   to 3 times as long.
// - SLEEF's exponential and hyperbolic functions and its Log1p take 1.1 to 5
//   times as long. Its Log, Sin and Cos are less exact, and at best a sixth
//   faster.
// - SLEEF's Tan is as exact and up to 30% faster. That one op does not pay for
//   a library that all users of the kernel would need.

#if defined(HOIST_KERNELS_MATH_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HOIST_KERNELS_MATH_MATH_INL_H_
#undef HOIST_KERNELS_MATH_MATH_INL_H_
#else
#define HOIST_KERNELS_MATH_MATH_INL_H_
#endif

#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "hoist/kernels/math/polynomials.h"
#include "hwy/contrib/math/math-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Vec = hn::Vec<hn::ScalableTag<T>>;

template <typename T>
class Math {
  using V = Vec<T>;
  using D = hn::ScalableTag<T>;
  using DI = hn::RebindToSigned<D>;
  using VI = hn::Vec<DI>;
  using Limits = std::numeric_limits<T>;
  using C = Constants<T>;

 public:
  static HWY_INLINE V Abs(V x) { return hn::Abs(x); }
  static HWY_INLINE V Neg(V x) { return hn::Neg(x); }
  static HWY_INLINE V Ceil(V x) { return Signed(hn::Ceil(x), x); }
  static HWY_INLINE V Floor(V x) { return Signed(hn::Floor(x), x); }
  // Both take ties to the even neighbour.
  static HWY_INLINE V Round(V x) { return Signed(hn::Round(x), x); }
  static HWY_INLINE V Rint(V x) { return Round(x); }
  static HWY_INLINE V Square(V x) { return x * x; }
  static HWY_INLINE V Reciprocal(V x) { return K(1) / x; }
  static HWY_INLINE V Inv(V x) { return Reciprocal(x); }
  static HWY_INLINE V Sqrt(V x) { return hn::Sqrt(x); }
  static HWY_INLINE V Rsqrt(V x) { return Reciprocal(Sqrt(x)); }
  static HWY_INLINE V Relu(V x) { return AtLeast(x, 0); }
  static HWY_INLINE V Relu6(V x) { return AtMost(Relu(x), 6); }

  static HWY_INLINE V Exp(V x) { return ExpTimesPowerOfTwo(x, 0); }

  static HWY_INLINE V Expm1(V x) {
    const V result = SmallExpm1(AtMost(AtLeast(x, -kOneIsLost), kOneIsLost));
    const auto is_large = x > K(kOneIsLost);
    return CopySign(
        AllFalse(D(), is_large) ? result : IfThenElse(is_large, Exp(x), result),
        x);
  }

  static HWY_INLINE V Elu(V x) {
    return IfThenElse(x < K(0), SmallExpm1(AtMost(AtLeast(x, -kOneIsLost), 0)),
                      x);
  }

  static HWY_INLINE V Selu(V x) {
    return Elu(x) * IfThenElse(x < K(0), K(1.7580993408473768599),
                               K(1.0507009873554804934));
  }

  static HWY_INLINE V Sigmoid(V x) { return Reciprocal(K(1) + Exp(Neg(x))); }

  static HWY_INLINE V Tanh(V x) {
    const V magnitude = AtMost(Abs(x), kOneIsLost / 2);
    const V t = SmallExpm1(magnitude + magnitude);
    return CopySignToAbs(t / (t + K(2)), x);
  }

  static HWY_INLINE V Cosh(V x) {
    const V half = ExpTimesPowerOfTwo(Abs(x), -1);
    return half + K(0.25) / half;
  }

  static HWY_INLINE V Sinh(V x) {
    const V magnitude = Abs(x);
    const V t = SmallExpm1(AtMost(magnitude, kOneIsLost));
    return CopySign(
        IfThenElse(magnitude > K(kOneIsLost), ExpTimesPowerOfTwo(magnitude, -1),
                   K(0.5) * (t + t / (t + K(1)))),
        x);
  }

  static HWY_INLINE V Log(V x) {
    const auto is_usual = And(x >= K(Limits::min()), x <= K(Limits::max()));
    if (HWY_LIKELY(AllTrue(D(), is_usual))) return NormalLog(x, K(0));
    const auto is_tiny = x < K(Limits::min());
    const V finite = NormalLog(IfThenElse(is_tiny, x * K(0x1p60), x),
                               IfThenElseZero(is_tiny, K(-60)));
    const V otherwise = IfThenElse(x == K(0), K(-Limits::infinity()),
                                   IfThenElse(x < K(0), NaN(D()), x));
    return IfThenElse(And(x > K(0), x <= K(Limits::max())), finite, otherwise);
  }

  static HWY_INLINE V Log1p(V x) {
    const V sum = K(1) + x;
    // Makes up for what the sum has rounded away.
    const V correction = (x - (sum - K(1))) / sum;
    return IfThenElse(
        sum == K(1), x,
        Log(sum) + IfThenElseZero(IsFinite(correction), correction));
  }

  static HWY_INLINE V Asinh(V x) {
    const V a = Abs(x);
    return CopySign(
        InverseHyperbolic(a, a + a * (a / (K(1) + Sqrt(MulAdd(a, a, K(1)))))),
        x);
  }

  static HWY_INLINE V Acosh(V x) {
    const V t = x - K(1);
    return IfThenElse(x < K(1), NaN(D()),
                      InverseHyperbolic(x, t + Sqrt(t * (x + K(1)))));
  }

  static HWY_INLINE V Atanh(V x) {
    const V a = Abs(x);
    return CopySign(K(0.5) * Log1p((a + a) / (K(1) - a)), x);
  }

  static HWY_INLINE V Asin(V x) {
    return IfThenElse(Abs(x) <= K(1), hn::Asin(D(), x), NaN(D()));
  }
  static HWY_INLINE V Acos(V x) {
    return IfThenElse(Abs(x) <= K(1), hn::Acos(D(), x), NaN(D()));
  }
  static HWY_INLINE V Atan(V x) { return hn::Atan(D(), x); }

  static HWY_INLINE V Sin(V x) {
    return WithLargeAngles(x, CircleAt(x, 0),
                           [](T angle) { return std::sin(angle); });
  }

  static HWY_INLINE V Cos(V x) {
    return WithLargeAngles(x, CircleAt(x, 1),
                           [](T angle) { return std::cos(angle); });
  }

  static HWY_INLINE V Tan(V x) {
    return WithLargeAngles(x, CircleAt(x, 0) / CircleAt(x, 1),
                           [](T angle) { return std::tan(angle); });
  }

 protected:
  static constexpr int kMantissaBits = Limits::digits - 1;
  // From here on, 1 is lost in the rounding of e^x.
  static constexpr T kOneIsLost = sizeof(T) == 4 ? 20 : 40;
  // Adding this rounds to a whole number, and leaves it in the lowest bits.
  static constexpr T kRounder = 3 * T{1LL << (kMantissaBits - 1)};

  static HWY_INLINE V K(T value) { return Set(D(), value); }

  // Without an instruction for rounding, Highway loses the sign of a zero.
  static HWY_INLINE V Signed(V rounded, V x) {
    return HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4 ? rounded
                                                  : CopySign(rounded, x);
  }

  // Unlike Min() and Max(), these keep a NaN on every target.
  static HWY_INLINE V AtMost(V x, T limit) {
    return HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128
               ? Min(K(limit), x)
               : IfThenElse(x > K(limit), K(limit), x);
  }
  static HWY_INLINE V AtLeast(V x, T limit) {
    return HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128
               ? Max(K(limit), x)
               : IfThenElse(x < K(limit), K(limit), x);
  }

  template <size_t kSize>
  static HWY_INLINE V Polynomial(V x,
                                 const std::array<T, kSize>& coefficients) {
    V sum = K(coefficients.back());
    HWY_UNROLL(16)
    for (size_t i = kSize - 1; i > 0; --i)
      sum = MulAdd(sum, x, K(coefficients[i - 1]));
    return sum;
  }

  // 2^n, given n + kRounder.
  static HWY_INLINE V PowerOfTwo(V rounded) {
    return BitCast(D(), hn::ShiftLeft<kMantissaBits>(BitCast(DI(), rounded)) +
                            BitCast(DI(), K(1)));
  }

  // With x = n ln 2 + r, returns e^r - 1 and sets `rounded` to n + kRounder.
  static HWY_INLINE V ReducedExpm1(V x, V& rounded) {
    rounded = MulAdd(x, K(std::numbers::log2e_v<T>), K(kRounder));
    const V n = rounded - K(kRounder);
    const V r = NegMulAdd(n, K(C::kLn2[1]), NegMulAdd(n, K(C::kLn2[0]), x));
    return MulAdd(r * r, Polynomial(r, C::kExp), r);
  }

  // For |x| up to kOneIsLost.
  static HWY_INLINE V SmallExpm1(V x) {
    V rounded;
    const V fraction = ReducedExpm1(x, rounded);
    const V scale = PowerOfTwo(rounded);
    return MulAdd(scale, fraction, scale - K(1));
  }

  // e^x 2^power, which overflows only if the result does.
  static HWY_INLINE V ExpTimesPowerOfTwo(V x, int power) {
    constexpr T kOutOfRange = sizeof(T) == 4 ? 110 : 760;
    V rounded;
#if !HWY_ARCH_X86 || HWY_TARGET > HWY_AVX3
    // As a rule, 2^n is a normal number.
    if (HWY_LIKELY(AllTrue(D(), Abs(x) < K(sizeof(T) == 4 ? 85 : 705)))) {
      const V fraction = ReducedExpm1(x, rounded);
      const V scale = PowerOfTwo(power == 0 ? rounded : rounded + K(power));
      return (K(1) + fraction) * scale;
    }
#endif
    const V mantissa =
        K(1) +
        ReducedExpm1(AtMost(AtLeast(x, -kOutOfRange), kOutOfRange), rounded);
    const V n = rounded - K(kRounder - power);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    return MulByFloorPow2(mantissa, n);
#else
    // 2^n itself may be out of range, but its halves are not.
    const V half = MulAdd(n, K(0.5), K(kRounder));
    return mantissa * PowerOfTwo(half) *
           PowerOfTwo(n - (half - K(kRounder)) + K(kRounder));
#endif
  }

  // ln(x 2^power), for a positive, normal x.
  static HWY_INLINE V NormalLog(V x, V power) {
    // x = 2^e (1 + f), where 1 + f is within a factor of sqrt(2) of 1.
    const VI exponent = hn::ShiftRight<kMantissaBits>(
        BitCast(DI(), x) - BitCast(DI(), K(std::numbers::sqrt2_v<T> / 2)));
    const V f = BitCast(D(), BitCast(DI(), x) -
                                 hn::ShiftLeft<kMantissaBits>(exponent)) -
                K(1);
    const V e = ConvertTo(D(), exponent) + power;
    if constexpr (sizeof(T) == 4) {
      return MulAdd(e, K(std::numbers::ln2_v<T>),
                    MulAdd(f * f, Polynomial(f, C::kLog), f));
    } else {
      // ln(1 + f) = 2 atanh(s), and 2 s = f - s f.
      const V s = f / (K(2) + f);
      const V rest = s * NegMulAdd(s * s, Polynomial(s * s, C::kAtanh), f);
      return MulAdd(e, K(C::kLn2[0]), f - NegMulAdd(e, K(C::kLn2[1]), rest));
    }
  }

  // ln(1 + t), or ln(2 x) for an x whose square, and so t, might overflow.
  static HWY_INLINE V InverseHyperbolic(V x, V t) {
    const auto is_large = x > K(1e18);
    return Log1p(IfThenElse(is_large, x, t)) +
           IfThenElseZero(is_large, K(std::numbers::ln2_v<T>));
  }

  // sin(x + quarters pi / 2)
  static HWY_INLINE V CircleAt(V x, int quarters) {
    const V rounded = MulAdd(x, K(2 * std::numbers::inv_pi_v<T>), K(kRounder));
    const V n = rounded - K(kRounder);
    V r = x;
    for (const T part : C::kHalfPi) r = NegMulAdd(n, K(part), r);
    const V square = r * r;
    const V sine = CopySign(MulAdd(r * square, Polynomial(square, C::kSin), r),
                            IfThenElse(n == K(0), x, r));
    const V cosine = MulAdd(square, Polynomial(square, C::kCos), K(1));
    const VI quadrant = BitCast(DI(), rounded) + Set(DI(), quarters);
    const V value = IfThenElse(RebindMask(D(), TestBit(quadrant, Set(DI(), 1))),
                               cosine, sine);
    return IfThenElse(RebindMask(D(), TestBit(quadrant, Set(DI(), 2))),
                      Neg(value), value);
  }

  // Replaces the results for angles that CircleAt() cannot reduce exactly.
  static HWY_INLINE V WithLargeAngles(V x, V result, T (*exact)(T)) {
    constexpr T kLargest = HWY_NATIVE_FMA ? 1e5 : 0.78;
    if (HWY_LIKELY(AllFalse(D(), Abs(x) > K(kLargest)))) return result;
    HWY_ALIGN T angles[MaxLanes(D())];
    HWY_ALIGN T results[MaxLanes(D())];
    Store(x, D(), angles);
    Store(result, D(), results);
    for (size_t i = 0; i < Lanes(D()); ++i) {
      if (std::abs(angles[i]) > kLargest) results[i] = exact(angles[i]);
    }
    return Load(D(), results);
  }
};

}  // namespace hoist::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HOIST_KERNELS_MATH_MATH_INL_H_
