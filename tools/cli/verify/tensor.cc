#include "hoist/tools/cli/verify/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <utility>

namespace hoist {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <typename T>
T Load(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <typename T>
void Store(T value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// A complex number counts as two real ones.
DType RealPart(DType dtype) {
  if (!IsComplex(dtype)) return dtype;
  return dtype == DType::kComplex64 ? DType::kFloat : DType::kDouble;
}

double NumberAt(const char* bytes, DType dtype) {
  switch (dtype) {
    case DType::kDouble:
      return Load<double>(bytes);
    case DType::kFloat:
      return Load<float>(bytes);
    case DType::kHalf:
      return static_cast<double>(Load<_Float16>(bytes));
    case DType::kBfloat16:
      return std::bit_cast<float>(uint32_t{Load<uint16_t>(bytes)} << 16);
    case DType::kInt64:
      return static_cast<double>(Load<int64_t>(bytes));
    case DType::kUint64:
      return static_cast<double>(Load<uint64_t>(bytes));
    case DType::kInt32:
      return Load<int32_t>(bytes);
    case DType::kUint32:
      return Load<uint32_t>(bytes);
    case DType::kInt16:
      return Load<int16_t>(bytes);
    case DType::kUint16:
      return Load<uint16_t>(bytes);
    case DType::kInt8:
      return Load<int8_t>(bytes);
    default:
      return Load<uint8_t>(bytes);
  }
}

std::vector<double> Numbers(const Tensor& tensor) {
  const DType dtype = RealPart(tensor.dtype);
  const size_t width = std::max(ByteSize(dtype), 1);
  std::vector<double> numbers(tensor.bytes.size() / width);
  for (size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = NumberAt(&tensor.bytes[i * width], dtype);
  return numbers;
}

// Sums that cancel have errors of the size of their terms, not of their result.
double TypicalSize(std::vector<double> numbers) {
  constexpr double kSmallest = 0.1;
  std::erase_if(numbers, [](double x) { return !std::isfinite(x); });
  if (numbers.empty()) return kSmallest;
  const auto middle = numbers.begin() + std::ssize(numbers) / 2;
  std::ranges::nth_element(numbers, middle, {},
                           [](double x) { return std::abs(x); });
  return std::max(std::abs(*middle), kSmallest);
}

}  // namespace

int64_t Tensor::size() const {
  return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies());
}

Tensor ArbitraryTensor(DType dtype, std::vector<int64_t> shape, int seed) {
  Tensor tensor{dtype, std::move(shape)};
  std::mt19937 random(seed);
  const DType real = RealPart(dtype);
  for (int64_t i = tensor.size() * (IsComplex(dtype) ? 2 : 1); i > 0; --i) {
    const auto fraction = static_cast<float>(random() % 1000 + 1) / 1024;
    const uint64_t integer = random() % (dtype == DType::kBool ? 2 : 3);
    switch (real) {
      case DType::kString:
        tensor.strings.push_back(std::to_string(integer));
        break;
      case DType::kDouble:
        Store<double>(fraction, tensor.bytes);
        break;
      case DType::kFloat:
        Store(fraction, tensor.bytes);
        break;
      case DType::kHalf:
        Store(static_cast<_Float16>(fraction), tensor.bytes);
        break;
      case DType::kBfloat16:
        Store<uint16_t>(std::bit_cast<uint32_t>(fraction) >> 16, tensor.bytes);
        break;
      default:
        tensor.bytes.append(reinterpret_cast<const char*>(&integer),
                            ByteSize(dtype));
    }
  }
  return tensor;
}

Difference Compare(const Tensor& expected, const Tensor& actual) {
  if (expected.dtype != actual.dtype || expected.shape != actual.shape ||
      expected.strings != actual.strings)
    return {kInfinity, true};
  const std::vector<double> wanted = Numbers(expected);
  const std::vector<double> got = Numbers(actual);
  const int width = ByteSize(RealPart(expected.dtype));
  const double tolerance = width == 2 ? 2e-2 : width == 4 ? 1e-4 : 1e-9;
  const double typical = TypicalSize(wanted);
  Difference difference{.is_beyond_rounding = !IsInexact(expected.dtype) &&
                                              expected.bytes != actual.bytes};
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] == got[i] || (std::isnan(wanted[i]) && std::isnan(got[i])))
      continue;
    const double gap = std::abs(wanted[i] - got[i]);
    difference.largest =
        std::max(difference.largest, std::isnan(gap) ? kInfinity : gap);
    difference.is_beyond_rounding |=
        !std::isfinite(gap) ||
        gap > tolerance * (std::abs(wanted[i]) + typical);
  }
  return difference;
}

}  // namespace hoist
