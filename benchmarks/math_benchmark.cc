// Hoist's elementary functions beside Highway's and SLEEF's, on the widest
// vectors of this x86-64 processor.
//
//   tools/bazel run //benchmarks:math

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "benchmark/benchmark.h"
#include "hoist/kernels/math/avx512-inl.h"
#include "hoist/tests/kernels/math/accuracy.h"
#include "hwy/contrib/math/math-inl.h"
#include "sleef.h"

HWY_BEFORE_NAMESPACE();
namespace hoist::HWY_NAMESPACE {
namespace {

template <typename T>
using Loop = void (*)(absl::Span<const T>, absl::Span<T>);

template <typename T, typename Function>
Loop<T> LoopOf(Function) {
  return [](absl::Span<const T> from, absl::Span<T> to) {
    const hn::ScalableTag<T> d;
    size_t i = 0;
    for (; i + Lanes(d) <= from.size(); i += Lanes(d))
      StoreU(Function()(LoadU(d, &from[i])), d, &to[i]);
    if (const size_t rest = from.size() - i; rest > 0)
      StoreN(Function()(LoadN(d, &from[i], rest)), d, &to[i], rest);
  };
}

// The best of many runs, on arguments that stay in the first-level cache.
template <typename T>
double Seconds(Loop<T> loop, double low, double high) {
  std::vector<T> from(2048);
  std::vector<T> to(from.size());
  for (size_t i = 0; i < from.size(); ++i)
    from[i] = low + (high - low) * std::fmod(i * 0.618034, 1);
  std::chrono::duration<double> best(1);
  for (int run = 0; run < 5000; ++run) {
    const auto start = std::chrono::steady_clock::now();
    loop(from, absl::MakeSpan(to));
    benchmark::DoNotOptimize(to);
    best = std::min<decltype(best)>(best,
                                    std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

// A null loop stands for a function that the library lacks.
template <typename T>
void Compare(const std::string& op, double low, double high,
             const std::vector<Loop<T>>& loops) {
  const double ours = Seconds(loops[0], low, high);
  std::cout << absl::StreamFormat("| %s | %s |", op,
                                  sizeof(T) == 4 ? "float" : "double");
  for (const Loop<T> loop : loops) {
    if (loop == nullptr) {
      std::cout << " | |";
      continue;
    }
    if (loop != loops[0])
      std::cout << absl::StreamFormat(" %.2f |",
                                      Seconds(loop, low, high) / ours);
    const double ulps = LargestError<T>(op, 1000000, loop).ulps;
    std::cout << (ulps < 100 ? absl::StrFormat(" %.1f |", ulps) : " wrong |");
  }
  std::cout << "\n";
}

#if HWY_TARGET <= HWY_AVX3
#define SLEEF_float(name, ulps) Sleef_##name##f16_u##ulps##avx512f
#define SLEEF_double(name, ulps) Sleef_##name##d8_u##ulps##avx512f
#else
#define SLEEF_float(name, ulps) Sleef_##name##f8_u##ulps##avx2
#define SLEEF_double(name, ulps) Sleef_##name##d4_u##ulps##avx2
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define HIGHWAY(T, op) \
  LoopOf<T>([](Vec<T> x) { return hn::op(hn::ScalableTag<T>(), x); })
#define LACKING(T, op) nullptr
#define COMPARE_AS(T, op, highway, name, ulps, low, high)             \
  Compare<T>(#op, low, high,                                          \
             {LoopOf<T>([](Vec<T> x) { return BestMath<T>::op(x); }), \
              highway(T, op), LoopOf<T>([](Vec<T> x) {                \
                return Vec<T>{SLEEF_##T(name, ulps)(x.raw)};          \
              })})
#define COMPARE(...)              \
  COMPARE_AS(float, __VA_ARGS__); \
  COMPARE_AS(double, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// Of SLEEF, this takes the fastest version that is within 3.5 ULPs.
void CompareAll() {
  std::cout << hwy::TargetName(HWY_TARGET)
            << ". Times are relative to Hoist's, and errors in ULPs.\n\n"
            << "| Op | Type | Hoist's error | Highway's time | Its error | "
               "SLEEF's time | Its error |\n|---|---|---|---|---|---|---|\n";
  COMPARE(Acos, HIGHWAY, acos, 35, -1, 1);
  COMPARE(Acosh, HIGHWAY, acosh, 10, 1, 10);
  COMPARE(Asin, HIGHWAY, asin, 35, -1, 1);
  COMPARE(Asinh, HIGHWAY, asinh, 10, -5, 5);
  COMPARE(Atan, HIGHWAY, atan, 35, -5, 5);
  COMPARE(Atanh, HIGHWAY, atanh, 10, -0.99, 0.99);
  COMPARE(Cos, HIGHWAY, cos, 35, -5, 5);
  COMPARE(Cosh, LACKING, cosh, 35, -5, 5);
  COMPARE(Exp, HIGHWAY, exp, 10, -5, 5);
  COMPARE(Expm1, HIGHWAY, expm1, 10, -5, 5);
  COMPARE(Log, HIGHWAY, log, 35, 0.01, 10);
  COMPARE(Log1p, HIGHWAY, log1p, 10, -0.9, 10);
  COMPARE(Sin, HIGHWAY, sin, 35, -5, 5);
  COMPARE(Sinh, HIGHWAY, sinh, 35, -5, 5);
  COMPARE(Tan, LACKING, tan, 35, -5, 5);
  COMPARE(Tanh, HIGHWAY, tanh, 35, -5, 5);
}

}  // namespace
}  // namespace hoist::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

int main() { hoist::HWY_NAMESPACE::CompareAll(); }
