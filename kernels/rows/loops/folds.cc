// Reductions and products. The order of their terms depends only on the shapes.

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "hoist/kernels/rows/loops/loops.h"

// Highway compiles the rest of this file once for each SIMD target.
#include "hoist/kernels/rows/loops/targets.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/loops/folds.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/rows/loops/packs-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::rows::HWY_NAMESPACE {
namespace {

// The vector from lane `k` of a pack, or one element of a tensor in all lanes.
template <typename T, bool kIsTensor = false>
HWY_INLINE Vec<T> Read(byte* cell, int k) {
  if constexpr (kIsTensor) return hn::Set(Tag<T>(), *As<T>(cell));
  return hn::Load(Tag<T>(), As<T>(cell) + k);
}

template <typename T, typename Op>
struct Reduction {
  using Join = Op;
  static constexpr T Start() {
    using Limits = std::numeric_limits<T>;
    if (std::is_same_v<Op, Extreme<true>>)
      return Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    if (std::is_same_v<Op, Extreme<false>>)
      return Limits::has_infinity ? Limits::infinity() : Limits::max();
    return std::is_same_v<Op, Times> ? 1 : 0;
  }
  static HWY_INLINE Vec<T> Step(Vec<T> total, byte* a, byte*, int k) {
    return Op::Apply(total, Read<T>(a, k));
  }
};

template <typename T, bool kIsTensor>
struct SumOfProducts {
  using Join = Plus;
  static constexpr T Start() { return 0; }
  static HWY_INLINE Vec<T> Step(Vec<T> total, byte* a, byte* b, int k) {
    return hn::MulAdd(Read<T>(a, k), Read<T, kIsTensor>(b, k), total);
  }
};

// Four totals hide the latency of a step, and runs keep a long sum accurate.
template <typename T, typename F>
HWY_INLINE Vec<T> FoldVector(const Axis& depth, byte* a, byte* b, int k) {
  constexpr int64_t kRun = 128;
  const int64_t next_a = depth.strides[1];
  const int64_t next_b = depth.strides[2];
  const Vec<T> start = hn::Set(Tag<T>(), F::Start());
  Vec<T> total = start;
  int64_t left = depth.count;
  while (left >= 16) {
    Vec<T> parts[] = {start, start, start, start};
    for (const int64_t stop = std::max<int64_t>(left - kRun, 3); left > stop;
         left -= 4) {
      HWY_UNROLL(4)
      for (Vec<T>& part : parts) {
        part = F::Step(part, a, b, k);
        a += next_a;
        b += next_b;
      }
    }
    total = F::Join::Apply(total,
                           F::Join::Apply(F::Join::Apply(parts[0], parts[1]),
                                          F::Join::Apply(parts[2], parts[3])));
  }
  for (; left > 0; --left, a += next_a, b += next_b)
    total = F::Step(total, a, b, k);
  return total;
}

template <typename T, typename F>
void Fold(const Nest& shared, byte* out, byte* a, byte* b, byte*, int) {
  const Axis outer = shared.outer;
  const Axis inner = shared.inner;
  const Axis depth = shared.depth;
  for (int64_t i = 0; i < outer.count; ++i) {
    byte* to = out + i * outer.strides[0];
    byte* x = a + i * outer.strides[1];
    byte* y = b + i * outer.strides[2];
    for (int64_t left = inner.count; left > 0; --left) {
      for (int k = 0; k < kPackLanes; k += kLanes<T>)
        hn::Store(FoldVector<T, F>(depth, x, y, k), Tag<T>(), As<T>(to) + k);
      to += inner.strides[0];
      x += inner.strides[1];
      y += inner.strides[2];
    }
  }
}

// A block of a product keeps its totals in registers: so many vectors of each
// of up to so many results.
template <typename T>
constexpr int kBlockVectors = std::min(2, kPackLanes / kLanes<T>);
template <typename T>
constexpr int kLargestBlock =
    HWY_MAX_BYTES == 64 || kBlockVectors<T> == 1 ? 12 : 6;

template <typename T, bool kIsTensor, int kSize>
void DotBlock(const Nest& nest, byte* out, byte* a, byte* b) {
  constexpr int kVectors = kBlockVectors<T>;
  const Axis depth = nest.depth;
  const int64_t next_result = nest.inner.strides[0];
  const int64_t next_b = nest.inner.strides[2];
  for (int64_t i = 0; i < nest.outer.count; ++i) {
    for (int k = 0; k < kPackLanes; k += kVectors * kLanes<T>) {
      Vec<T> totals[kSize * kVectors];
      HWY_UNROLL(24)
      for (Vec<T>& total : totals) total = hn::Zero(Tag<T>());
      byte* x = a + i * nest.outer.strides[1];
      byte* y = b + i * nest.outer.strides[2];
      for (int64_t left = depth.count; left > 0; --left) {
        HWY_UNROLL(24)
        for (int j = 0; j < kSize * kVectors; ++j) {
          const int lane = k + j % kVectors * kLanes<T>;
          totals[j] = hn::MulAdd(
              Read<T>(x, lane),
              Read<T, kIsTensor>(y + j / kVectors * next_b, lane), totals[j]);
        }
        x += depth.strides[1];
        y += depth.strides[2];
      }
      byte* to = out + i * nest.outer.strides[0];
      HWY_UNROLL(24)
      for (int j = 0; j < kSize * kVectors; ++j) {
        hn::Store(totals[j], Tag<T>(),
                  As<T>(to + j / kVectors * next_result) + k +
                      j % kVectors * kLanes<T>);
      }
    }
  }
}

template <typename T, bool kIsTensor, int... kSizes>
constexpr auto BlocksOf(std::integer_sequence<int, kSizes...>) {
  return std::array{&DotBlock<T, kIsTensor, kSizes + 1>...};
}

// Blocks of about one size, since a small one waits for its own totals.
template <typename T, bool kIsTensor>
void BlockedDot(const Nest& nest, byte* out, byte* a, byte* b, byte*, int) {
  constexpr int kLargest = kLargestBlock<T>;
  static constexpr auto kBlocks =
      BlocksOf<T, kIsTensor>(std::make_integer_sequence<int, kLargest>());
  int64_t left = nest.inner.count;
  for (int64_t blocks = (left + kLargest - 1) / kLargest; blocks > 0;
       --blocks) {
    const int64_t size = blocks == 1 ? left : left / blocks;
    kBlocks[size - 1](nest, out, a, b);
    out += size * nest.inner.strides[0];
    b += size * nest.inner.strides[2];
    left -= size;
  }
}

Loop FindFold(Opcode opcode, Type type, bool reads_tensor) {
  return ForLaneType(type, [&]<typename T>(T) -> Loop {
    if constexpr (hwy::IsFloat<T>()) {
      if (opcode == Opcode::kDot)
        return reads_tensor ? Fold<T, SumOfProducts<T, true>>
                            : Fold<T, SumOfProducts<T, false>>;
    }
    if (opcode == Opcode::kSum) return Fold<T, Reduction<T, Plus>>;
    if (opcode == Opcode::kProduct) return Fold<T, Reduction<T, Times>>;
    if (opcode == Opcode::kLargest) return Fold<T, Reduction<T, Extreme<true>>>;
    return Fold<T, Reduction<T, Extreme<false>>>;
  });
}

Loop FindBlockedDot(Type type, bool reads_tensor) {
  if (type == Type::kFloat)
    return reads_tensor ? BlockedDot<float, true> : BlockedDot<float, false>;
  return reads_tensor ? BlockedDot<double, true> : BlockedDot<double, false>;
}

}  // namespace
}  // namespace hoist::rows::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist::rows {

HWY_EXPORT(FindFold);
HWY_EXPORT(FindBlockedDot);

Loop FoldLoop(Opcode opcode, Type type, bool reads_tensor) {
  return HWY_DYNAMIC_DISPATCH(FindFold)(opcode, type, reads_tensor);
}

Loop BlockedDotLoop(Type type, bool reads_tensor) {
  return HWY_DYNAMIC_DISPATCH(FindBlockedDot)(type, reads_tensor);
}

}  // namespace hoist::rows
#endif  // HWY_ONCE
