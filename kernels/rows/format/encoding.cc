// The version, and then the members of a Program in order. A number is a
// little-endian int32, and a list or a string starts with its length.
//
// The plug-in cannot use Protocol Buffers, as TensorFlow brings its own.

#include "hoist/kernels/rows/format/encoding.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hoist/kernels/rows/format/validate.h"

namespace hoist::rows {
namespace {

static_assert(std::endian::native == std::endian::little);

template <typename T, typename Model>
concept Like = std::is_same_v<std::remove_const_t<T>, Model>;

void Members(Like<Buffer> auto& x, auto& visit) {
  visit(x.space, x.type, x.shape, x.bytes);
}
void Members(Like<View> auto& x, auto& visit) {
  visit(x.buffer, x.offset, x.strides);
}
void Members(Like<Instruction> auto& x, auto& visit) {
  visit(x.opcode, x.shape, x.operands, x.argument);
}
void Members(Like<Program> auto& x, auto& visit) {
  visit(x.buffers, x.messages, x.setup, x.body);
}

class Writer {
 public:
  void operator()(const auto&... values) { (Write(values), ...); }
  std::string bytes() && { return std::move(bytes_); }

 private:
  template <typename T>
  void Write(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      const auto number = static_cast<int32_t>(value);
      bytes_.append(reinterpret_cast<const char*>(&number), sizeof(number));
    } else if constexpr (std::is_same_v<T, std::string>) {
      Write(value.size());
      bytes_ += value;
    } else if constexpr (requires { value.size(); }) {
      Write(value.size());
      for (const auto& item : value) Write(item);
    } else {
      Members(value, *this);
    }
  }

  std::string bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { (Read(values), ...); }
  bool ok() const { return ok_; }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view Take(size_t size) {
    ok_ &= size <= rest_.size();
    const std::string_view taken = rest_.substr(0, ok_ ? size : 0);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  int32_t Number() {
    int32_t number = 0;
    Take(sizeof(number)).copy(reinterpret_cast<char*>(&number), sizeof(number));
    return number;
  }

  template <typename T>
  void Read(T& value) {
    if constexpr (std::is_scalar_v<T>) {
      const int32_t number = Number();
      value = static_cast<T>(number);
      ok_ &= static_cast<int32_t>(value) == number;
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = Take(static_cast<uint32_t>(Number()));
    } else if constexpr (requires { value.size(); }) {
      for (auto count = static_cast<uint32_t>(Number()); ok_ && count > 0;
           --count)
        Read(value.emplace_back());
    } else {
      Members(value, *this);
    }
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace

std::string Encode(const Program& program) {
  Writer write;
  write(kFormatVersion, program);
  return std::move(write).bytes();
}

absl::StatusOr<Program> Decode(std::string_view bytes) {
  Reader read(bytes);
  int version = 0;
  read(version);
  if (read.ok() && version != kFormatVersion) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the row program has the version ", version,
        ", and this release of Hoist reads version ", kFormatVersion));
  }
  Program program;
  read(program);
  if (!read.ok() || !read.at_end())
    return absl::InvalidArgumentError("the row program is cut off or damaged");
  if (const absl::Status status = Validate(program); !status.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the row program is not valid: ", status.message()));
  }
  return program;
}

}  // namespace hoist::rows
