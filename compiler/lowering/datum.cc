#include "hoist/compiler/lowering/datum.h"

#include <optional>

#include "hoist/compiler/code/emitter.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/kernels/rows/format/validate.h"

namespace hoist::compiler {

std::optional<Type> TypeOf(DType dtype) {
  switch (dtype) {
    case DType::kFloat:
      return Type::kFloat;
    case DType::kDouble:
      return Type::kDouble;
    case DType::kInt32:
      return Type::kInt32;
    case DType::kInt64:
      return Type::kInt64;
    case DType::kUint8:
      return Type::kUint8;
    case DType::kBool:
      return Type::kBool;
    default:
      return std::nullopt;
  }
}

std::optional<Sizes> SizesOf(const Shape& shape) {
  if (!shape.IsFullyKnown()) return std::nullopt;
  Sizes sizes;
  for (const Dim size : shape.dims()) sizes.push_back(size.value());
  if (!rows::IsWithin(sizes, rows::kMostSharedCells)) return std::nullopt;
  return sizes;
}

bool CanCross(const TensorType& type) {
  return TypeOf(type.dtype) && SizesOf(type.shape);
}

bool CanEnter(const TensorType& type) {
  const HandleType* variable = HandleOf(type, HandleType::Kind::kVariable);
  return CanCross(variable != nullptr ? variable->item : type);
}

Datum InputFor(Emitter& emitter, const TensorType& type, bool varies) {
  if (const HandleType* variable =
          HandleOf(type, HandleType::Kind::kVariable)) {
    if (varies) emitter.Fail("each row has its own variable");
    return {Datum::Kind::kVariable,
            InputFor(emitter, variable->item, false).parts};
  }
  return Datum::Of(
      emitter.Input(*TypeOf(type.dtype), *SizesOf(type.shape), varies));
}

}  // namespace hoist::compiler
