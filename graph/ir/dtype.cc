#include "hoist/graph/ir/dtype.h"

#include <string>

#include "hoist/proto/tensor.pb.h"

namespace hoist {

bool IsInteger(DType dtype) {
  using enum DType;
  return dtype == kInt8 || dtype == kInt16 || dtype == kInt32 ||
         dtype == kInt64 || dtype == kUint8 || dtype == kUint16 ||
         dtype == kUint32 || dtype == kUint64;
}

bool IsFloating(DType dtype) {
  using enum DType;
  return dtype == kHalf || dtype == kBfloat16 || dtype == kFloat ||
         dtype == kDouble;
}

bool IsComplex(DType dtype) {
  return dtype == DType::kComplex64 || dtype == DType::kComplex128;
}

int ByteSize(DType dtype) {
  using enum DType;
  switch (dtype) {
    case kBool:
    case kInt8:
    case kUint8:
      return 1;
    case kBfloat16:
    case kHalf:
    case kInt16:
    case kUint16:
      return 2;
    case kFloat:
    case kInt32:
    case kUint32:
      return 4;
    case kComplex64:
    case kDouble:
    case kInt64:
    case kUint64:
      return 8;
    case kComplex128:
      return 16;
    default:
      return 0;
  }
}

DType WithoutRef(DType dtype) {
  constexpr int kRefOffset = proto::DT_FLOAT_REF - proto::DT_FLOAT;
  const int number = static_cast<int>(dtype);
  return number > kRefOffset ? static_cast<DType>(number - kRefOffset) : dtype;
}

std::string DTypeName(DType dtype) {
  const int number = static_cast<int>(dtype);
  return proto::DataType_IsValid(number)
             ? std::string(proto::DataType_Name(number))
             : "type " + std::to_string(number);
}

}  // namespace hoist
