// What all loops share. This file is included once for each SIMD target.

#if defined(HOIST_KERNELS_ROWS_LOOPS_PACKS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef HOIST_KERNELS_ROWS_LOOPS_PACKS_INL_H_
#undef HOIST_KERNELS_ROWS_LOOPS_PACKS_INL_H_
#else
#define HOIST_KERNELS_ROWS_LOOPS_PACKS_INL_H_
#endif

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "hoist/kernels/rows/loops/loops.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using std::byte;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vec = hn::Vec<Tag<T>>;
template <typename T>
inline constexpr int kLanes = hn::MaxLanes(Tag<T>());

template <typename T>
HWY_INLINE T* As(byte* address) {
  return reinterpret_cast<T*>(address);
}

// Calls `visit` with a value of the type that lanes of `type` have.
template <typename Visit>
Loop ForLaneType(Type type, Visit visit) {
  switch (LaneType(type)) {
    case Type::kFloat:
      return visit(float{});
    case Type::kDouble:
      return visit(double{});
    case Type::kInt64:
      return visit(int64_t{});
    default:
      return visit(int32_t{});
  }
}

struct Plus {
  template <typename V>
  static HWY_INLINE V Apply(V a, V b) {
    return hn::Add(a, b);
  }
};

struct Times {
  template <typename V>
  static HWY_INLINE V Apply(V a, V b) {
    return hn::Mul(a, b);
  }
};

// Of equals, and beside a NaN, the instructions of x86 give their second.
inline constexpr bool kHasX86Order = HWY_ARCH_X86 && HWY_TARGET < HWY_EMU128;

template <bool kIsMax>
struct Extreme {
  template <typename V>
  static HWY_INLINE V Apply(V a, V b) {
    const V best = kIsMax ? hn::Max(b, a) : hn::Min(b, a);
    if constexpr (!hwy::IsFloat<hn::TFromV<V>>()) {
      return best;
    } else if constexpr (kHasX86Order) {
      return hn::IfThenElse(hn::IsNaN(b), b, best);
    } else {
      return hn::IfThenElse(
          hn::Or(kIsMax ? hn::Lt(a, b) : hn::Lt(b, a), hn::IsNaN(b)), b, a);
    }
  }
};

// Applies Op to operands of the types In. A long Op is not unrolled.
template <typename Op, bool kIsShort, typename Out, typename... In>
class Pointwise {
 public:
  static void Run(const Nest& nest, byte* out, byte* a, byte* b, byte* c, int) {
    // A copy, since any store could change the original.
    const Axis inner = nest.inner;
    for (int64_t i = 0; i < nest.outer.count; ++i) {
      const auto& outer = nest.outer.strides;
      byte* to = out + i * outer[0];
      byte* x = a + i * outer[1];
      byte* y = b + i * outer[2];
      byte* z = c + i * outer[3];
      for (int64_t left = inner.count; left > 0; --left) {
        if constexpr (kIsShort) {
          HWY_UNROLL(8)
          for (int k = 0; k < kPackLanes; k += kStep) OnVector(k, to, x, y, z);
        } else {
          HWY_UNROLL(1)
          for (int k = 0; k < kPackLanes; k += kStep) OnVector(k, to, x, y, z);
        }
        to += inner.strides[0];
        x += inner.strides[1];
        y += inner.strides[2];
        z += inner.strides[3];
      }
    }
  }

 private:
  using Widest =
      std::conditional_t<sizeof(Out) == 8 || ((sizeof(In) == 8) || ...),
                         int64_t, int32_t>;
  static constexpr int kStep = kLanes<Widest>;

  template <int kOperand>
  static HWY_INLINE auto Read(byte* pack, int k) {
    using T = std::tuple_element_t<kOperand, std::tuple<In...>>;
    return hn::Load(hn::Rebind<T, Tag<Widest>>(), As<T>(pack) + k);
  }

  static HWY_INLINE void OnVector(int k, byte* out, byte* a, byte* b, byte* c) {
    const hn::Rebind<Out, Tag<Widest>> d;
    if constexpr (sizeof...(In) == 1) {
      hn::Store(Op::Apply(Read<0>(a, k)), d, As<Out>(out) + k);
    } else if constexpr (sizeof...(In) == 2) {
      hn::Store(Op::Apply(Read<0>(a, k), Read<1>(b, k)), d, As<Out>(out) + k);
    } else {
      hn::Store(Op::Apply(Read<0>(a, k), Read<1>(b, k), Read<2>(c, k)), d,
                As<Out>(out) + k);
    }
  }
};

}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif  // HOIST_KERNELS_ROWS_LOOPS_PACKS_INL_H_
