#include "hoist/vectorization/values/batched.h"

#include <vector>

#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

std::vector<TensorType> Batched::HeldTypes(const TensorType& type, Dim rows) {
  const TensorType& content = ContentOf(type);
  if (const HandleType* list = ListOf(content)) {
    const TensorType item =
        list->blank ? TensorType() : HeldTypes(list->item, rows)[0];
    return {TypeOfHandle({HandleType::Kind::kList, item, list->length})};
  }
  return {{content.dtype, content.dtype == DType::kVariant
                              ? Shape::Scalar()
                              : content.shape.Batched(rows)}};
}

Batched Batched::Zeros(Batch& batch, const TensorType& type) {
  Builder& b = batch.builder();
  const TensorType& content = ContentOf(type);
  if (content.dtype == DType::kVariant) {
    return Batched{b.Op("TensorListReserve", {-1, 0},
                        {{"element_dtype", batch.DenseItem(content).dtype}})};
  }
  return Batched{b.Zeros(b.Vector({batch.rows(), batch.RowShape(content)}),
                         content.dtype)};
}

Batched Batched::Stitch(Batch& batch, const std::vector<Value>& indices,
                        const std::vector<Batched>& parts) {
  std::vector<Value> inputs = indices;
  for (const Batched& part : parts) inputs.push_back(part.value_);
  return Batched{batch.builder().Op("DynamicStitch", inputs)};
}

Batched Batched::Take(Batch& batch, const TensorType& type,
                      Value indices) const {
  Builder& b = batch.builder();
  if (value_.dtype() != DType::kVariant)
    return Batched{TakeRows(b, value_, indices)};
  const Value items = b.Gather(StackItems(batch, type), indices, 1);
  return Batched{b.Op("TensorListFromTensor", {items, b.DimsOf(items, 1)})};
}

Batched Batched::Put(Batch& batch, Value indices, const Batched& part) const {
  return Batched{PutRows(batch.builder(), value_, indices, part.value_)};
}

Lifted Batched::Widen(Batch& batch, const TensorType&, const TensorType& to,
                      Form) const {
  Builder& b = batch.builder();
  const Value length = b.Op("TensorListLength", {value_});
  return Padded{SwapLeadingAxes(b, StackItems(batch, to)), batch.Tile(length)};
}

Value Batched::StackItems(Batch& batch, const TensorType& type) const {
  Builder& b = batch.builder();
  const TensorType& item = batch.DenseItem(type);
  return b.Op("TensorListStack",
              {value_, b.Vector({batch.rows(), batch.RowShape(item)})},
              {{"element_dtype", item.dtype}});
}

}  // namespace hoist
