// NumPy's file format.

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <map>
#include <regex>
#include <sstream>
#include <string>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hoist/tools/cli/verify/tensor.h"

namespace hoist {
namespace {

DType DTypeOf(const std::string& code) {
  using enum DType;
  const std::map<std::string_view, DType> dtypes = {
      {"b1", kBool},      {"i1", kInt8},       {"i2", kInt16},  {"i4", kInt32},
      {"i8", kInt64},     {"u1", kUint8},      {"u2", kUint16}, {"u4", kUint32},
      {"u8", kUint64},    {"f2", kHalf},       {"f4", kFloat},  {"f8", kDouble},
      {"c8", kComplex64}, {"c16", kComplex128}};
  if (code.starts_with('S')) return kString;
  return dtypes.contains(code) ? dtypes.at(code) : kUnknown;
}

// Where element `index` in row-major order lies in column-major order.
int64_t ColumnMajor(int64_t index, const std::vector<int64_t>& shape) {
  int64_t position = 0;
  for (auto size = shape.rbegin(); size != shape.rend(); ++size) {
    position = position * *size + index % *size;
    index /= *size;
  }
  return position;
}

}  // namespace

absl::StatusOr<Tensor> ReadNpy(const std::string& path) {
  constexpr std::string_view kMagic = "\x93NUMPY";
  constexpr size_t kMaxHeader = 4096;
  const auto invalid = [&](std::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", why));
  };
  std::ifstream file(path, std::ios::binary);
  std::ostringstream buffer;
  if (!file || !(buffer << file.rdbuf()))
    return file
               ? invalid("it is empty, or not a file")
               : absl::ErrnoToStatus(errno, absl::StrCat("cannot read ", path));
  const std::string content = std::move(buffer).str();
  const size_t header_end = content.find('\n', content.find('}'));
  std::smatch fields;
  const std::string header =
      content.substr(0, std::min(header_end, kMaxHeader));
  if (!content.starts_with(kMagic) || header_end >= kMaxHeader ||
      !std::regex_search(
          header, fields,
          std::regex(
              R"('descr': '(.)(\w(\d*))', 'fortran_order': (\w+), 'shape': \(([\d, ]*)\))"))) {
    return invalid("this is not a plain array that numpy.save() wrote");
  }
  Tensor tensor{DTypeOf(fields[2])};
  size_t width = 0;
  if (tensor.dtype == DType::kUnknown || fields[1] == ">" ||
      !absl::SimpleAtoi(fields[3].str(), &width))
    return invalid(absl::StrCat(
        "its dtype ", fields[1].str(), fields[2].str(),
        " is not supported; text must be saved as bytes, with .astype('S')"));

  const std::string_view data =
      std::string_view(content).substr(header_end + 1);
  double bytes = static_cast<double>(width);
  const std::string sizes = fields[5];
  for (const std::string_view size :
       absl::StrSplit(sizes, ',', absl::SkipWhitespace())) {
    if (!absl::SimpleAtoi(size, &tensor.shape.emplace_back()))
      return invalid("its shape is too large");
    bytes *= static_cast<double>(tensor.shape.back());
  }
  if (width == 0 || bytes != static_cast<double>(data.size()))
    return invalid("its length does not match its shape");
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const std::string_view element = data.substr(
        (fields[4] == "True" ? ColumnMajor(i, tensor.shape) : i) * width,
        width);
    if (tensor.dtype == DType::kString) {
      tensor.strings.emplace_back(
          element.substr(0, element.find_last_not_of('\0') + 1));
    } else {
      tensor.bytes += element;
    }
  }
  return tensor;
}

}  // namespace hoist
