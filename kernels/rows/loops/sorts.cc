// Sorting networks, which do the same in every lane.

#include <bit>
#include <cstdint>

#include "hoist/kernels/rows/loops/loops.h"

// Highway compiles the rest of this file once for each SIMD target.
#include "hoist/kernels/rows/loops/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/loops/sorts.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/rows/loops/packs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {
namespace {

template <typename T>
class Sorter {
 public:
  Sorter(const Nest& nest, byte* keys, byte* indices)
      : depth_(nest.depth),
        wanted_(nest.argument),
        lanes_(nest.outer.count * kPackLanes),
        keys_(keys),
        indices_(indices) {}

  void SortKeys() const {
    if (HasOddKey()) return SortWithIndices();
    RunNetwork<false>();
  }

  void SortWithIndices() const {
    for (int64_t i = 0; i < depth_.count; ++i) {
      for (int64_t k = 0; k < lanes_; k += kLanes<T>)
        hn::Store(hn::Set(DI(), static_cast<Index>(i)), DI(), IndexAt(i) + k);
    }
    RunNetwork<true>();
  }

 private:
  using Index = hwy::SignedFromSize<sizeof(T)>;
  using D = Tag<T>;
  using DI = Tag<Index>;

  T* KeyAt(int64_t i) const { return As<T>(keys_ + i * depth_.strides[0]); }
  Index* IndexAt(int64_t i) const {
    return As<Index>(indices_ + i * depth_.strides[1]);
  }

  // Whether there is a NaN, or zeros of both signs, whose order would show.
  bool HasOddKey() const {
    if constexpr (hwy::IsFloat<T>()) {
      auto nan = hn::MaskFalse(D());
      auto plus = nan;
      auto minus = nan;
      for (int64_t i = 0; i < depth_.count; ++i) {
        for (int64_t k = 0; k < lanes_; k += kLanes<T>) {
          const Vec<T> key = hn::Load(D(), KeyAt(i) + k);
          const auto is_zero = hn::Eq(key, hn::Zero(D()));
          nan = hn::Or(nan, hn::IsNaN(key));
          plus = hn::Or(plus, hn::AndNot(hn::IsNegative(key), is_zero));
          minus = hn::Or(minus, hn::And(hn::IsNegative(key), is_zero));
        }
      }
      return !hn::AllFalse(D(), nan) ||
             (!hn::AllFalse(D(), plus) && !hn::AllFalse(D(), minus));
    }
    return false;
  }

  static HWY_INLINE auto IsAbove(Vec<T> a, Vec<T> b) {
    if constexpr (hwy::IsFloat<T>()) {
      return hn::AndNot(hn::IsNaN(b), hn::Not(hn::Le(a, b)));
    } else {
      return hn::Gt(a, b);
    }
  }

  // Puts the places i < j in order.
  template <bool kHasIndices>
  HWY_INLINE void Exchange(int64_t i, int64_t j) const {
    T* const first = KeyAt(i);
    T* const second = KeyAt(j);
    for (int64_t k = 0, lanes = lanes_; k < lanes; k += kLanes<T>) {
      const Vec<T> a = hn::Load(D(), first + k);
      const Vec<T> b = hn::Load(D(), second + k);
      if constexpr (kHasIndices) {
        const Vec<Index> x = hn::Load(DI(), IndexAt(i) + k);
        const Vec<Index> y = hn::Load(DI(), IndexAt(j) + k);
        const auto swaps =
            hn::Or(IsAbove(b, a),
                   hn::AndNot(IsAbove(a, b), RebindMask(D(), hn::Lt(y, x))));
        const auto moves = RebindMask(DI(), swaps);
        hn::Store(hn::IfThenElse(swaps, b, a), D(), first + k);
        hn::Store(hn::IfThenElse(swaps, a, b), D(), second + k);
        hn::Store(hn::IfThenElse(moves, y, x), DI(), IndexAt(i) + k);
        hn::Store(hn::IfThenElse(moves, x, y), DI(), IndexAt(j) + k);
      } else {
        hn::Store(hn::Max(a, b), D(), first + k);
        hn::Store(hn::Min(a, b), D(), second + k);
      }
    }
  }

  template <bool kHasIndices>
  void RunNetwork() const {
    const int64_t size = depth_.count;
    const int levels = std::bit_width(static_cast<uint64_t>(size - 1));
    if (wanted_ <= levels * levels / 4) {
      // A knock-out round for each wanted place.
      for (int64_t first = 0; first < wanted_; ++first) {
        for (int64_t gap = 1; first + gap < size; gap *= 2) {
          for (int64_t i = first; i + gap < size; i += 2 * gap)
            Exchange<kHasIndices>(i, i + gap);
        }
      }
      return;
    }
    // Batcher's merge exchange.
    const int64_t top = (int64_t{1} << levels) / 2;
    for (int64_t bit = top; bit > 0; bit /= 2) {
      for (int64_t span = 2 * top; span > bit; span /= 2) {
        const bool is_first = span > top;
        const int64_t gap = is_first ? bit : span - bit;
        for (int64_t run = is_first ? 0 : bit; run + gap < size;
             run += 2 * bit) {
          for (int64_t i = run; i < run + bit && i + gap < size; ++i)
            Exchange<kHasIndices>(i, i + gap);
        }
      }
    }
  }

  const Axis depth_;
  const int64_t wanted_;
  const int64_t lanes_;
  byte* const keys_;
  byte* const indices_;
};

template <typename T, bool kHasIndices>
void Sort(const Nest& nest, byte* keys, byte* indices, byte*, byte*, int) {
  for (int64_t i = 0; i < nest.inner.count; ++i) {
    const Sorter<T> sorter(nest, keys + i * nest.inner.strides[0],
                           indices + i * nest.inner.strides[1]);
    kHasIndices ? sorter.SortWithIndices() : sorter.SortKeys();
  }
}

Loop FindSort(Opcode opcode, Type type) {
  return ForLaneType(type, [&]<typename T>(T) -> Loop {
    return opcode == Opcode::kArgSort ? Sort<T, true> : Sort<T, false>;
  });
}

}  // namespace
}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist::rows {

HWY_EXPORT(FindSort);

Loop SortLoop(Opcode opcode, Type type) {
  return HWY_DYNAMIC_DISPATCH(FindSort)(opcode, type);
}

}  // namespace hoist::rows
#endif  // HWY_ONCE
