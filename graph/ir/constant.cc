#include "hoist/graph/ir/constant.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/type_lattice.h"

namespace hoist {
namespace {

proto::AttrValue EmptyTensor(DType dtype, const Shape& shape) {
  proto::AttrValue message;
  message.mutable_tensor()->set_dtype(static_cast<proto::DataType>(dtype));
  ShapeToProto(shape, *message.mutable_tensor()->mutable_tensor_shape());
  return message;
}

// The `count` elements of `tensor`, which keeps them as Packed or in `listed`.
template <typename Result, typename Packed, typename Field>
std::optional<std::vector<Result>> Read(const proto::TensorProto& tensor,
                                        const Field& listed, int count) {
  std::vector<Result> elements(count);
  const std::string_view packed = tensor.tensor_content();
  if (!packed.empty() && packed.size() != count * sizeof(Packed))
    return std::nullopt;
  for (int i = 0; i < count; ++i) {
    Packed element = 0;
    if (!packed.empty()) {
      std::memcpy(&element, &packed[i * sizeof(Packed)], sizeof(Packed));
    } else if (!listed.empty()) {
      element = listed[std::min(i, listed.size() - 1)];
    }
    elements[i] = static_cast<Result>(element);
  }
  return elements;
}

template <typename Result>
std::optional<std::vector<Result>> ReadIntegers(
    const proto::TensorProto& tensor, int count) {
  switch (tensor.dtype()) {
    case proto::DT_INT32:
      return Read<Result, int32_t>(tensor, tensor.int_val(), count);
    case proto::DT_INT64:
      return Read<Result, int64_t>(tensor, tensor.int64_val(), count);
    case proto::DT_BOOL:
      return Read<Result, uint8_t>(tensor, tensor.bool_val(), count);
    default:
      return std::nullopt;
  }
}

template <typename T, typename Field>
std::optional<std::string> Pack(const proto::TensorProto& tensor,
                                const Field& listed, int count) {
  const auto elements = Read<T, T>(tensor, listed, count);
  if (!elements) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(elements->data()),
                     count * sizeof(T));
}

}  // namespace

AttrValue IntegerTensor(DType dtype, const Shape& shape,
                        absl::Span<const int64_t> elements) {
  proto::AttrValue message = EmptyTensor(dtype, shape);
  proto::TensorProto& tensor = *message.mutable_tensor();
  for (const int64_t element : elements) {
    switch (dtype) {
      case DType::kBool:
        tensor.add_bool_val(element != 0);
        break;
      case DType::kInt64:
        tensor.add_int64_val(element);
        break;
      case DType::kUint32:
        tensor.add_uint32_val(element);
        break;
      case DType::kUint64:
        tensor.add_uint64_val(element);
        break;
      default:
        tensor.add_int_val(static_cast<int32_t>(element));
    }
  }
  return AttrValue(std::move(message));
}

AttrValue RealScalar(DType dtype, double value) {
  proto::AttrValue message = EmptyTensor(dtype, Shape::Scalar());
  proto::TensorProto& tensor = *message.mutable_tensor();
  switch (dtype) {
    case DType::kDouble:
      tensor.add_double_val(value);
      break;
    case DType::kComplex64:
      tensor.add_scomplex_val(static_cast<float>(value));
      tensor.add_scomplex_val(0);
      break;
    case DType::kComplex128:
      tensor.add_dcomplex_val(value);
      tensor.add_dcomplex_val(0);
      break;
    default:
      tensor.add_float_val(static_cast<float>(value));
  }
  return AttrValue(std::move(message));
}

AttrValue StringScalar(std::string_view value) {
  proto::AttrValue message = EmptyTensor(DType::kString, Shape::Scalar());
  message.mutable_tensor()->add_string_val(value);
  return AttrValue(std::move(message));
}

TensorType TypeOfTensor(const AttrValue& tensor) {
  if (!tensor.message().has_tensor()) return {};
  const proto::TensorProto& message = tensor.message().tensor();
  TensorType type{static_cast<DType>(message.dtype()),
                  ShapeFromProto(message.tensor_shape())};
  const int64_t count = type.shape.NumElements().value();
  if (count < 0 || count > kMaxKnownElements) return type;
  if (const auto elements =
          ReadIntegers<int64_t>(message, static_cast<int>(count))) {
    SetElements(type, Dims(elements->begin(), elements->end()));
  }
  return type;
}

std::optional<double> SingleNumber(const AttrValue& tensor) {
  if (TypeOfTensor(tensor).shape.NumElements() != 1) return std::nullopt;
  const proto::TensorProto& message = tensor.message().tensor();
  const std::optional<std::vector<double>> elements =
      message.dtype() == proto::DT_FLOAT
          ? Read<double, float>(message, message.float_val(), 1)
      : message.dtype() == proto::DT_DOUBLE
          ? Read<double, double>(message, message.double_val(), 1)
          : ReadIntegers<double>(message, 1);
  return elements ? std::optional(elements->front()) : std::nullopt;
}

std::optional<std::string> SingleString(const AttrValue& tensor) {
  const proto::TensorProto& message = tensor.message().tensor();
  if (message.dtype() != proto::DT_STRING || message.string_val_size() != 1 ||
      TypeOfTensor(tensor).shape.NumElements() != 1)
    return std::nullopt;
  return message.string_val(0);
}

std::optional<std::string> PackedElements(const AttrValue& tensor) {
  const proto::TensorProto& message = tensor.message().tensor();
  const auto count =
      static_cast<int>(TypeOfTensor(tensor).shape.NumElements().value());
  if (count < 0) return std::nullopt;
  switch (message.dtype()) {
    case proto::DT_FLOAT:
      return Pack<float>(message, message.float_val(), count);
    case proto::DT_DOUBLE:
      return Pack<double>(message, message.double_val(), count);
    case proto::DT_INT32:
      return Pack<int32_t>(message, message.int_val(), count);
    case proto::DT_INT64:
      return Pack<int64_t>(message, message.int64_val(), count);
    case proto::DT_UINT8:
      return Pack<uint8_t>(message, message.int_val(), count);
    case proto::DT_BOOL:
      return Pack<uint8_t>(message, message.bool_val(), count);
    default:
      return std::nullopt;
  }
}

}  // namespace hoist
