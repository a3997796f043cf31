// The functions that row programs need beyond the unary ops. This file is
// included once for each SIMD target.

#if defined(HOIST_KERNELS_MATH_SPECIAL_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HOIST_KERNELS_MATH_SPECIAL_INL_H_
#undef HOIST_KERNELS_MATH_SPECIAL_INL_H_
#else
#define HOIST_KERNELS_MATH_SPECIAL_INL_H_
#endif

#include <cmath>
#include <cstddef>
#include <numbers>

#include "hoist/kernels/math/avx512-inl.h"
#include "hoist/kernels/math/polynomials.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::HWY_NAMESPACE {

template <typename T>
class SpecialMath : public BestMath<T> {
  using V = Vec<T>;
  using D = hn::ScalableTag<T>;

 public:
  static HWY_INLINE V Erf(V x) {
    if constexpr (sizeof(T) == 4) {
      const V a = Math<T>::AtMost(hn::Abs(x), kErfIsOne);
      const V square = a * a;
      return CopySign(
          Math<T>::AtMost(a * (Math<T>::Polynomial(square, kErfAbove) /
                               Math<T>::Polynomial(square, kErfBelow)),
                          1),
          x);
    } else {
      return InEachLane(x, x, [](T a, T) { return std::erf(a); });
    }
  }

  // TensorFlow has no vector code for these three either.
  static HWY_INLINE V Erfc(V x) {
    return InEachLane(x, x, [](T a, T) { return std::erfc(a); });
  }
  static HWY_INLINE V Lgamma(V x) {
    return InEachLane(x, x, [](T a, T) {
      int sign = 0;
      return static_cast<T>(lgamma_r(a, &sign));
    });
  }
  static HWY_INLINE V Fmod(V x, V y) {
    return InEachLane(x, y, [](T a, T b) { return std::fmod(a, b); });
  }

  static HWY_INLINE V Pow(V x, V y) {
    const auto exact = [](T a, T b) { return std::pow(a, b); };
    if constexpr (sizeof(T) == 4) {
      const hn::ScalableTag<double> wide;
      const hn::Half<D> half;
      const V usual = Combine(D(),
                              DemoteTo(half, WidePow(PromoteUpperTo(wide, x),
                                                     PromoteUpperTo(wide, y))),
                              DemoteTo(half, WidePow(PromoteLowerTo(wide, x),
                                                     PromoteLowerTo(wide, y))));
      const auto is_usual =
          AndNot(IsNegative(x),
                 And(And(IsFinite(x), IsFinite(y)), Or(x > K(0), y > K(0))));
      return AllTrue(D(), is_usual)
                 ? usual
                 : IfThenElse(is_usual, usual, InEachLane(x, y, exact));
    } else {
      return InEachLane(x, y, exact);
    }
  }

  static HWY_INLINE V Atan2(V y, V x) {
    constexpr T kPi = std::numbers::pi_v<T>;
    const V along = hn::Abs(x);
    const V across = hn::Abs(y);
    const auto is_steep = across > along;
    const V ratio = IfThenElse(is_steep, along, across) /
                    IfThenElse(is_steep, across, along);
    // Two zeros or two infinities have an angle too.
    const V slope =
        IfThenElse(along == across, IfThenZeroElse(along == K(0), K(1)), ratio);
    const V low = Math<T>::Atan(slope);
    const V acute = IfThenElse(is_steep, K(kPi / 2) - low, low);
    return CopySign(IfThenElse(IsNegative(x), K(kPi) - acute, acute), y);
  }

 private:
  static HWY_INLINE V K(T value) { return Set(D(), value); }

  static HWY_INLINE Vec<double> WidePow(Vec<double> x, Vec<double> y) {
    return Math<double>::Exp(y * Math<double>::Log(x));
  }

  static HWY_INLINE V InEachLane(V x, V y, T (*function)(T, T)) {
    HWY_ALIGN T xs[MaxLanes(D())];
    HWY_ALIGN T ys[MaxLanes(D())];
    Store(x, D(), xs);
    Store(y, D(), ys);
    for (size_t i = 0; i < Lanes(D()); ++i) xs[i] = function(xs[i], ys[i]);
    return Load(D(), xs);
  }
};

}  // namespace hoist::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HOIST_KERNELS_MATH_SPECIAL_INL_H_
