#ifndef HOIST_GRAPH_IR_DTYPE_H_
#define HOIST_GRAPH_IR_DTYPE_H_

#include <string>

namespace hoist {

// The element type of a tensor. The numbers are those of proto::DataType, and
// types without a name here are held by their number.
enum class DType : int {
  kUnknown = 0,
  kFloat = 1,
  kDouble = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 5,
  kInt8 = 6,
  kString = 7,
  kComplex64 = 8,
  kInt64 = 9,
  kBool = 10,
  kBfloat16 = 14,
  kUint16 = 17,
  kComplex128 = 18,
  kHalf = 19,
  kResource = 20,
  kVariant = 21,
  kUint32 = 22,
  kUint64 = 23,
};

bool IsInteger(DType dtype);
// Real floating-point types.
bool IsFloating(DType dtype);
bool IsComplex(DType dtype);
// The types that carry gradients.
inline bool IsInexact(DType dtype) {
  return IsFloating(dtype) || IsComplex(dtype);
}
// Resources and variants, whose tensors stand for other objects.
inline bool IsHandle(DType dtype) {
  return dtype == DType::kResource || dtype == DType::kVariant;
}

// Bytes for each element, or 0 where that is not fixed or not known.
int ByteSize(DType dtype);

// The type that a reference type refers to; any other type as it is.
DType WithoutRef(DType dtype);

// For example "DT_FLOAT".
std::string DTypeName(DType dtype);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_DTYPE_H_
