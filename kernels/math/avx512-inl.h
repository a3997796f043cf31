// Shorter ways to the commonest ops, for floats with AVX-512. There a small
// table fits in registers, and looking into it costs as much as an addition.
// This file is included once for each SIMD target.

#if defined(HOIST_KERNELS_MATH_AVX512_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HOIST_KERNELS_MATH_AVX512_INL_H_
#undef HOIST_KERNELS_MATH_AVX512_INL_H_
#else
#define HOIST_KERNELS_MATH_AVX512_INL_H_
#endif

#include <cstddef>
#include <numbers>

#include "hoist/kernels/math/math-inl.h"
#include "hoist/kernels/math/tables.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::HWY_NAMESPACE {

// The best form of each op for this target.
template <typename T>
struct BestMath : Math<T> {};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
template <>
class BestMath<float> : public Math<float> {
  using V = Vec<float>;
  using D = hn::ScalableTag<float>;

 public:
  static HWY_INLINE V Tanh(V x) {
    const V magnitude = Min(K(kTanhIsOne), hn::Abs(x));
    const V piece = ShiftBits<20>(magnitude + K(kTanhShift));
    return CopySignToAbs(
        Evaluate(kTanhPieces, piece, magnitude - Look(kTanhStarts, piece)), x);
  }

  static HWY_INLINE V Exp(V x) { return ScaledExp(x, 1); }

  static HWY_INLINE V Sigmoid(V x) {
    const V divisor = K(1) + ScaledExp(x, -1);
    // One step of Newton's method. Min() drops the NaN of an infinite divisor.
    const V guess = ApproximateReciprocal(divisor);
    return MulAdd(guess, Min(NegMulAdd(divisor, guess, K(1)), K(1)), guess);
  }

  // The instructions that split x also handle 0, infinity and negative numbers.
  static HWY_INLINE V Log(V x) {
    const V mantissa{
        _mm512_getmant_ps(x.raw, _MM_MANT_NORM_p75_1p5, _MM_MANT_SIGN_nan)};
    const V exponent =
        V{_mm512_getexp_ps(x.raw)} - V{_mm512_getexp_ps(mantissa.raw)};
    const V f = mantissa - K(1);
    return MulAdd(f, Evaluate(kLogPieces, ShiftBits<19>(mantissa), f),
                  exponent * K(std::numbers::ln2_v<float>));
  }

  // The remainder is exact, and so is the root of a square.
  static HWY_INLINE V Sqrt(V x) {
    const V inverse = ApproximateReciprocalSqrt(x);
    const V guess = x * inverse;
    const V root = MulAdd(NegMulAdd(guess, guess, x), inverse * K(0.5), guess);
    // It is NaN for 0 and infinity, and the remainder of a tiny one underflows.
    const auto is_usual = guess >= K(0x1p-40F);
    if (HWY_LIKELY(AllTrue(D(), is_usual))) return root;
    return IfThenElse(is_usual, root, hn::Sqrt(x));
  }

 private:
  static HWY_INLINE V K(float value) { return Set(D(), value); }

  template <int kBits>
  static HWY_INLINE V ShiftBits(V x) {
    return BitCast(
        D(), hn::ShiftRight<kBits>(BitCast(hn::RebindToUnsigned<D>(), x)));
  }

  // The entries that the last bits of `index` choose.
  static HWY_INLINE V Look(const Table<32>& table, V index) {
    return V{_mm512_permutex2var_ps(LoadU(D(), table.data()).raw,
                                    _mm512_castps_si512(index.raw),
                                    LoadU(D(), &table[16]).raw)};
  }
  static HWY_INLINE V Look(const Table<16>& table, V index) {
    return V{_mm512_permutexvar_ps(_mm512_castps_si512(index.raw),
                                   LoadU(D(), table.data()).raw)};
  }

  template <size_t kTerms, size_t kSize>
  static HWY_INLINE V Evaluate(const Pieces<kTerms, kSize>& pieces, V piece,
                               V x) {
    V sum = Look(pieces.back(), piece);
    HWY_UNROLL(8)
    for (size_t k = kTerms - 1; k > 0; --k)
      sum = MulAdd(sum, x, Look(pieces[k - 1], piece));
    return sum;
  }

  // e^(sign x) = 2^n e^(sign r), where n is a multiple of 1 / 16.
  static HWY_INLINE V ScaledExp(V x, float sign) {
    // Adding this rounds so, and leaves the sixteenths in the last bits.
    constexpr float kRounder = 0x1.8p19F;
    x = Min(K(110), Max(K(-110), x));
    const V rounded =
        MulAdd(x, K(sign * std::numbers::log2e_v<float>), K(kRounder));
    const V n = rounded - K(kRounder);
    const V r = NegMulAdd(n, K(sign * Constants<float>::kLn2[1]),
                          NegMulAdd(n, K(sign * Constants<float>::kLn2[0]), x));
    const V power = Look(kSixteenthPowers, rounded);
    const V series = MulAdd(MulAdd(r, K(sign / 6), K(0.5)), r, K(sign));
    return MulByFloorPow2(MulAdd(power * r, series, power), n);
  }
};
#endif

}  // namespace hoist::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HOIST_KERNELS_MATH_AVX512_INL_H_
