// Arithmetic, comparisons and casts.

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "hoist/kernels/rows/loops/loops.h"

// Highway compiles the rest of this file once for each SIMD target.
#include "hoist/kernels/rows/loops/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/loops/pointwise.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/rows/loops/packs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {
namespace {

using enum Opcode;

template <typename V>
HWY_INLINE V Divide(V a, V b) {
  if constexpr (hwy::IsFloat<hn::TFromV<V>>()) {
    return hn::Div(a, b);
  } else {
    // Either could trap.
    const hn::DFromV<V> d;
    const auto negates = hn::Eq(b, hn::Set(d, -1));
    const auto is_unsafe = hn::Or(negates, hn::Eq(b, hn::Zero(d)));
    return hn::IfThenElse(
        negates, hn::Neg(a),
        hn::Div(a, hn::IfThenElse(is_unsafe, hn::Set(d, 1), b)));
  }
}

// Keeps the low half of each lane.
template <typename V>
HWY_INLINE auto ToInt32(V x) {
  const hn::DFromV<V> d;
  const hn::Rebind<int32_t, decltype(d)> di;
  if constexpr (sizeof(hn::TFromV<V>) == 4) {
    return hn::BitCast(di, x);
  } else {
    return hn::BitCast(
        di,
        hn::TruncateTo(hn::RebindToUnsigned<decltype(di)>(),
                       hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), x)));
  }
}

template <Opcode kOp>
struct Binary {
  template <typename V>
  static HWY_INLINE auto Apply(V a, V b) {
    const hn::DFromV<V> d;
    if constexpr (kOp == kAdd) return hn::Add(a, b);
    if constexpr (kOp == kSub) return hn::Sub(a, b);
    if constexpr (kOp == kMul) return hn::Mul(a, b);
    if constexpr (kOp == kDiv) return Divide(a, b);
    if constexpr (kOp == kMax || kOp == kMin)
      return Extreme<kOp == kMax>::Apply(a, b);
    if constexpr (kOp == kAnd) return hn::And(a, b);
    if constexpr (kOp == kOr) return hn::Or(a, b);
    if constexpr (kOp == kXor) return hn::Xor(a, b);
    if constexpr (kOp == kShiftLeft || kOp == kShiftRight) {
      const V bits = hn::And(b, hn::Set(d, 8 * sizeof(hn::TFromV<V>) - 1));
      return kOp == kShiftLeft ? hn::Shl(a, bits) : hn::Shr(a, bits);
    }
    if constexpr (kOp == kLess) return ToInt32(VecFromMask(d, hn::Lt(a, b)));
    if constexpr (kOp == kLessEqual)
      return ToInt32(VecFromMask(d, hn::Le(a, b)));
    if constexpr (kOp == kEqual) return ToInt32(VecFromMask(d, hn::Eq(a, b)));
    if constexpr (kOp == kNotEqual)
      return ToInt32(VecFromMask(d, hn::Not(hn::Eq(a, b))));
  }
};

template <int kNumber>
struct Fused {
  template <typename V>
  static HWY_INLINE V Apply(V a, V b, V c) {
    constexpr Fusion kFusion = Fusion::FromNumber(kNumber);
    const V first = Binary<kFusion.first>::Apply(a, b);
    return kFusion.is_reversed ? hn::Sub(c, first)
                               : Binary<kFusion.second>::Apply(first, c);
  }
};

struct Select {
  template <typename M, typename V>
  static HWY_INLINE V Apply(M condition, V then, V otherwise) {
    if constexpr (std::is_same_v<M, V>) {
      return hn::BitwiseIfThenElse(condition, then, otherwise);
    } else {
      return hn::BitwiseIfThenElse(hn::PromoteTo(hn::DFromV<V>(), condition),
                                   then, otherwise);
    }
  }
};

template <typename To>
struct Cast {
  template <typename V>
  static HWY_INLINE auto Apply(V x) {
    using From = hn::TFromV<V>;
    const hn::DFromV<V> from;
    const hn::Rebind<To, decltype(from)> to;
    if constexpr (hwy::IsFloat<From>() && !hwy::IsFloat<To>()) {
      // Highway saturates, and gives 0 for NaN.
      constexpr auto kLowest = static_cast<From>(hwy::LowestValue<To>());
      x = hn::IfThenElse(hn::Lt(x, hn::Set(from, -kLowest)), x,
                         hn::Set(from, kLowest));
    }
    if constexpr (std::is_same_v<To, From>) {
      return x;
    } else if constexpr (sizeof(To) == sizeof(From)) {
      return hn::ConvertTo(to, x);
    } else if constexpr (sizeof(To) > sizeof(From)) {
      return hn::PromoteTo(to, x);
    } else if constexpr (hwy::IsFloat<To>() || hwy::IsFloat<From>()) {
      return hn::DemoteTo(to, x);
    } else {
      return ToInt32(x);
    }
  }
};

// NOLINTBEGIN(google-readability-casting): Clang itself casts kOp.
template <typename T, Opcode kOp, typename Out = T>
constexpr Loop kBinary =
    Pointwise<Binary<kOp>, kOp != kDiv || hwy::IsFloat<T>(), Out, T, T>::Run;
// NOLINTEND(google-readability-casting)

template <typename T, int... kNumbers>
Loop FusedLoop(int64_t number, std::integer_sequence<int, kNumbers...>) {
  constexpr Loop kLoops[] = {
      Pointwise<Fused<kNumbers>, true, T, T, T, T>::Run...};
  return kLoops[number];
}

template <typename T>
Loop FindTyped(Opcode opcode, int64_t argument) {
  // What only moves bits does not care what they mean.
  using Bits = hwy::SignedFromSize<sizeof(T)>;
  switch (opcode) {
    case kCopy:
      return Pointwise<Cast<Bits>, true, Bits, Bits>::Run;
    case kSelect:
      return Pointwise<Select, true, Bits, int32_t, Bits, Bits>::Run;
    case kAnd:
      return kBinary<Bits, kAnd>;
    case kOr:
      return kBinary<Bits, kOr>;
    case kXor:
      return kBinary<Bits, kXor>;
    case kShiftLeft:
      return kBinary<Bits, kShiftLeft>;
    case kShiftRight:
      return kBinary<Bits, kShiftRight>;
    case kAdd:
      return kBinary<T, kAdd>;
    case kSub:
      return kBinary<T, kSub>;
    case kMul:
      return kBinary<T, kMul>;
    case kDiv:
      return kBinary<T, kDiv>;
    case kMax:
      return kBinary<T, kMax>;
    case kMin:
      return kBinary<T, kMin>;
    case kLess:
      return kBinary<T, kLess, int32_t>;
    case kLessEqual:
      return kBinary<T, kLessEqual, int32_t>;
    case kEqual:
      return kBinary<T, kEqual, int32_t>;
    case kNotEqual:
      return kBinary<T, kNotEqual, int32_t>;
    default:
      return FusedLoop<T>(argument,
                          std::make_integer_sequence<int, Fusion::kCount>());
  }
}

Loop FindPointwise(Opcode opcode, Type type, int64_t argument) {
  return ForLaneType(
      type, [&]<typename T>(T) { return FindTyped<T>(opcode, argument); });
}

Loop FindCast(Type to, Type from) {
  return ForLaneType(to, [&]<typename To>(To) {
    return ForLaneType(from, []<typename From>(From) -> Loop {
      return Pointwise<Cast<To>, true, To, From>::Run;
    });
  });
}

bool AnyLane(const byte* first, int packs) {
  const Tag<int32_t> d;
  const auto* lanes = reinterpret_cast<const int32_t*>(first);
  Vec<int32_t> any = hn::Zero(d);
  for (int i = 0; i < packs * kPackLanes; i += kLanes<int32_t>)
    any = hn::Or(any, hn::Load(d, lanes + i));
  return !hn::AllTrue(d, hn::Eq(any, hn::Zero(d)));
}

LaneTest FindAnyLane() { return AnyLane; }

}  // namespace
}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist::rows {

HWY_EXPORT(FindPointwise);
HWY_EXPORT(FindCast);
HWY_EXPORT(FindAnyLane);

Loop PointwiseLoop(Opcode opcode, Type type, int64_t argument) {
  return HWY_DYNAMIC_DISPATCH(FindPointwise)(opcode, type, argument);
}

Loop CastLoop(Type to, Type from) {
  return HWY_DYNAMIC_DISPATCH(FindCast)(to, from);
}

LaneTest AnyLaneTest() { return HWY_DYNAMIC_DISPATCH(FindAnyLane)(); }

}  // namespace hoist::rows
#endif  // HWY_ONCE
