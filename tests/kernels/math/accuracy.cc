#include "hoist/tests/kernels/math/accuracy.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <type_traits>
#include <vector>

namespace hoist {

namespace {

template <typename W>
auto Reference(const std::string& op) {
  const std::map<std::string, W (*)(W)> functions = {
      {"Abs", [](W x) -> W { return std::abs(x); }},
      {"Acos", [](W x) -> W { return std::acos(x); }},
      {"Acosh", [](W x) -> W { return std::acosh(x); }},
      {"Asin", [](W x) -> W { return std::asin(x); }},
      {"Asinh", [](W x) -> W { return std::asinh(x); }},
      {"Atan", [](W x) -> W { return std::atan(x); }},
      {"Atanh", [](W x) -> W { return std::atanh(x); }},
      {"Ceil", [](W x) -> W { return std::ceil(x); }},
      {"Cos", [](W x) -> W { return std::cos(x); }},
      {"Cosh", [](W x) -> W { return std::cosh(x); }},
      {"Elu", [](W x) -> W { return x < 0 ? std::expm1(x) : x; }},
      {"Exp", [](W x) -> W { return std::exp(x); }},
      {"Expm1", [](W x) -> W { return std::expm1(x); }},
      {"Floor", [](W x) -> W { return std::floor(x); }},
      {"Inv", [](W x) -> W { return 1 / x; }},
      {"Log", [](W x) -> W { return std::log(x); }},
      {"Log1p", [](W x) -> W { return std::log1p(x); }},
      {"Neg", [](W x) -> W { return -x; }},
      {"Reciprocal", [](W x) -> W { return 1 / x; }},
      {"Relu", [](W x) -> W { return x < 0 ? 0 : x; }},
      {"Relu6", [](W x) -> W { return x < 0   ? 0
                                      : x > 6 ? 6
                                              : x; }},
      {"Rint", [](W x) -> W { return std::rint(x); }},
      {"Round", [](W x) -> W { return std::rint(x); }},
      {"Rsqrt", [](W x) -> W { return 1 / std::sqrt(x); }},
      {"Selu",
       [](W x) -> W {
         return static_cast<W>(x < 0 ? 1.7580993408473768599402175208123L *
                                           std::expm1(x)
                                     : 1.0507009873554804934193349852946L * x);
       }},
      {"Sigmoid", [](W x) -> W { return 1 / (1 + std::exp(-x)); }},
      {"Sin", [](W x) -> W { return std::sin(x); }},
      {"Sinh", [](W x) -> W { return std::sinh(x); }},
      {"Sqrt", [](W x) -> W { return std::sqrt(x); }},
      {"Square", [](W x) -> W { return x * x; }},
      {"Tan", [](W x) -> W { return std::tan(x); }},
      {"Tanh", [](W x) -> W { return std::tanh(x); }},
  };
  return functions.at(op);
}

template <typename T, typename W>
double Ulps(T actual, W exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual))
    return std::isnan(exact) && std::isnan(actual) ? 0 : kWrong;
  if (actual == static_cast<T>(exact) && std::isinf(actual)) return 0;
  // TensorFlow flushes subnormal results.
  if (std::abs(exact) < Limits::min())
    return std::abs(actual) <= Limits::min() ? 0 : kWrong;
  return static_cast<double>(std::ldexp(
      std::abs(actual - exact), Limits::digits - 1 - std::ilogb(exact)));
}

template <typename T>
std::vector<T> HardArguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> hard = {0, Limits::infinity(), Limits::quiet_NaN(),
                         Limits::max(), Limits::min()};
  const auto add_neighbours = [&](T x) {
    hard.insert(hard.end(),
                {std::nextafter(x, T{0}), x, std::nextafter(x, Limits::max())});
  };
  for (int i = 1; i < 2000; ++i) add_neighbours(static_cast<T>(i * 0.5));
  for (int i = 1; i < 70000; ++i)
    hard.push_back(static_cast<T>(i * std::numbers::pi_v<long double> / 2));
  for (int i = -4000; i < 4000; ++i)
    hard.push_back(static_cast<T>(std::exp2(i / 400.0)));
  for (size_t i = 0, size = hard.size(); i < size; ++i)
    hard.push_back(-hard[i]);
  return hard;
}

}  // namespace

template <typename T>
Error LargestError(const std::string& op, uint64_t samples,
                   Compute<T> compute) {
  using Wider = std::conditional_t<sizeof(T) == 4, double, long double>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

  const auto reference = Reference<Wider>(op);
  Error largest;
  std::vector<T> arguments = HardArguments<T>();
  std::vector<T> results;
  const auto measure = [&] {
    results.resize(arguments.size());
    compute(arguments, absl::MakeSpan(results));
    for (size_t i = 0; i < results.size(); ++i) {
      const double ulps = Ulps(results[i], reference(arguments[i]));
      if (ulps > largest.ulps) largest = {ulps, arguments[i]};
    }
    arguments.clear();
  };
  const uint64_t first = std::bit_cast<Bits>(std::numeric_limits<T>::min());
  const uint64_t last = std::bit_cast<Bits>(std::numeric_limits<T>::max());
  const uint64_t stride = (last - first) / (samples / 2) | 1;
  for (uint64_t bits = first; bits <= last; bits += stride) {
    const T x = std::bit_cast<T>(static_cast<Bits>(bits));
    arguments.insert(arguments.end(), {x, -x});
    if (arguments.size() >= 4096) measure();
  }
  measure();
  return largest;
}

template Error LargestError(const std::string&, uint64_t, Compute<float>);
template Error LargestError(const std::string&, uint64_t, Compute<double>);

}  // namespace hoist
