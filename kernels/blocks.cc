#include "hoist/kernels/blocks.h"

#include <algorithm>
#include <bit>
#include <type_traits>

// AVX-512, AVX2, SSE4 and NEON remain, and the baseline. The other targets add
// only instructions that this has no use for.
#define HWY_DISABLED_TARGETS                                              \
  (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSSE3 | \
   HWY_ALL_SVE | HWY_NEON_BF16)

// Highway compiles the rest of this file once for each SIMD target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/blocks.cc"
#include "hwy/foreach_target.h"
// These must come after it.
#include "hoist/kernels/math/avx512-inl.h"
#include "hwy/cache_control.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::HWY_NAMESPACE {
namespace {

// Short enough that the next block arrives from memory while all ops run on
// this one, and long enough to hide the call of each.
constexpr size_t kBlockBytes = 1024;

// `size` is a whole number of vectors. `next` is memory to fetch meanwhile.
template <typename T>
using Step = void (*)(const T* input, T* output, size_t size, const T* next);

template <typename T, Vec<T> (*op)(Vec<T>)>
void ApplyOp(const T* input, T* output, size_t size, const T* next) {
  const hn::ScalableTag<T> d;
  for (size_t i = 0; i < size; i += Lanes(d)) {
    hwy::Prefetch(next + i);
    StoreU(op(LoadU(d, input + i)), d, output + i);
  }
}

template <Vec<float> (*op)(Vec<float>)>
HWY_INLINE Vec<float> ThenRelu(Vec<float> x) {
  return Math<float>::Relu(op(x));
}

#define HOIST_STEP(op) ApplyOp<T, BestMath<T>::op>,
template <typename T>
constexpr Step<T> kSteps[] = {HOIST_UNARY_OPS(HOIST_STEP)};
#undef HOIST_STEP

// Relu is one instruction, and the commonest op, so it gets no pass of its own.
#define HOIST_STEP(op) ApplyOp<float, ThenRelu<BestMath<float>::op>>,
constexpr Step<float> kStepsWithRelu[] = {HOIST_UNARY_OPS(HOIST_STEP)};
#undef HOIST_STEP
constexpr auto kRelu = std::ranges::find(kUnaryOpNames, "Relu") - kUnaryOpNames;

// Works on `size` elements, a whole number of vectors, and fetches those that
// lie `ahead` further on.
template <typename T>
void RunBlock(absl::Span<const uint8_t> ops, const T* input, T* output,
              size_t size, size_t ahead) {
  HWY_ALIGN T block[kBlockBytes / sizeof(T)];
  const T* from = input;
  for (size_t i = 0; i < ops.size(); from = block) {
    Step<T> step = kSteps<T>[ops[i++]];
    if constexpr (std::is_same_v<T, float>) {
      if (i < ops.size() && ops[i] == kRelu)
        step = kStepsWithRelu[ops[i++ - 1]];
    }
    T* const to = i == ops.size() ? output : block;
    step(from, to, size,
         from == input  ? input + ahead
         : to == output ? output + ahead
                        : block);
  }
}

// Where Highway has no instruction for these, it loses infinities and NaN.
#if HWY_ARCH_X86 && HWY_TARGET > HWY_AVX2
void Widen(const Half* from, float* to, size_t size) {
  std::transform(from, from + size, to,
                 [](Half x) -> float { return std::bit_cast<_Float16>(x); });
}

void Narrow(const float* from, Half* to, size_t size) {
  std::transform(from, from + size, to, [](float x) {
    return std::bit_cast<Half>(static_cast<_Float16>(x));
  });
}
#else
constexpr hn::ScalableTag<float> kFloats;
constexpr hn::Rebind<hwy::float16_t, hn::ScalableTag<float>> kHalves;

void Widen(const Half* from, float* to, size_t size) {
  const auto* halves = reinterpret_cast<const hwy::float16_t*>(from);
  for (size_t i = 0; i < size; i += Lanes(kFloats))
    Store(PromoteTo(kFloats, LoadU(kHalves, halves + i)), kFloats, to + i);
}

void Narrow(const float* from, Half* to, size_t size) {
  auto* halves = reinterpret_cast<hwy::float16_t*>(to);
  for (size_t i = 0; i < size; i += Lanes(kFloats))
    StoreU(DemoteTo(kHalves, Load(kFloats, from + i)), kHalves, halves + i);
}
#endif

void RunBlock(absl::Span<const uint8_t> ops, const Half* input, Half* output,
              size_t size, size_t) {
  HWY_ALIGN float block[kBlockBytes / sizeof(Half)];
  for (const uint8_t op : ops) {
    Widen(input, block, size);
    kSteps<float>[op](block, block, size, block);
    Narrow(block, output, size);
    input = output;
  }
}

template <typename T>
void Run(absl::Span<const uint8_t> ops, const T* input, T* output,
         size_t size) {
  constexpr size_t kBlock = kBlockBytes / sizeof(T);
  constexpr size_t kAhead = 4 * kBlock;
  const hn::ScalableTag<std::conditional_t<std::is_same_v<T, Half>, float, T>>
      d;
  const size_t whole = size - size % Lanes(d);
  for (size_t i = 0; i < whole; i += kBlock) {
    RunBlock(ops, input + i, output + i, std::min(kBlock, whole - i),
             whole - i >= kAhead + kBlock ? kAhead : 0);
  }
  if (whole == size) return;
  T tail[MaxLanes(d)] = {};
  std::copy(input + whole, input + size, tail);
  RunBlock(ops, tail, tail, Lanes(d), 0);
  std::copy_n(tail, size - whole, output + whole);
}

}  // namespace
}  // namespace hoist::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hoist {

void RunBlocks(absl::Span<const uint8_t> ops, const float* input, float* output,
               size_t size) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(Run<float>)(ops, input, output, size);
}

void RunBlocks(absl::Span<const uint8_t> ops, const double* input,
               double* output, size_t size) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(Run<double>)(ops, input, output, size);
}

void RunBlocks(absl::Span<const uint8_t> ops, const Half* input, Half* output,
               size_t size) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(Run<Half>)(ops, input, output, size);
}

}  // namespace hoist
#endif  // HWY_ONCE
