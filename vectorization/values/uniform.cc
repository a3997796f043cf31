#include "hoist/vectorization/values/uniform.h"

#include <vector>

#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/values/batch.h"

namespace hoist {
namespace {

Lifted Unwrap(Batch& batch, Value optional, const TensorType& from,
              const TensorType& to, Form form) {
  const HandleType* held = OptionalOf(from);
  if (held != nullptr && held->length == 0) return batch.Zeros(to, form);
  if (held == nullptr || held->length != 1)
    return batch.Fail(form, "it is not known whether an optional has a value");
  const Value content =
      batch.builder().Op("OptionalGetValue", {optional},
                         {{"output_types", std::vector{held->item.dtype}},
                          {"output_shapes", std::vector{held->item.shape}}});
  return batch.Widen(Uniform{content}, held->item, OptionalOf(to)->item, form);
}

Lifted TileList(Batch& batch, Value list, const TensorType& from,
                const TensorType& to) {
  Builder& b = batch.builder();
  const HandleType* held = ListOf(from);
  const TensorType& item = ListOf(to)->item;
  if (held == nullptr)
    return batch.Fail(Form::kBatched,
                      "it handles a list whose items are not known");
  // An exporter has no ops that look at a list, and XLA needs its capacity.
  const Node& start = *SkipIdentities(list).node();
  if (b.module().target().is_exporter() && !IsHandle(item.dtype) &&
      start.IsOneOf({"EmptyTensorList", "TensorListReserve"})) {
    return Batched{
        b.Op(start.op->name,
             {b.Vector({batch.rows(), batch.RowShape(item)}), start.inputs[1]},
             {{"element_dtype", item.dtype}})};
  }
  const Value declared =
      b.Op("TensorListElementShape", {list}, {{"shape_type", DType::kInt32}});
  if (held->blank) {
    return Batched{b.Op(
        "TensorListReserve",
        {batch.ElementShape(declared, item), b.Op("TensorListLength", {list})},
        {{"element_dtype", ContentOf(item).dtype}})};
  }
  if (IsHandle(item.dtype))
    return batch.Fail(Form::kBatched,
                      "a list of lists or optionals is shared by all rows");
  const Value shape = batch.RowShape(item);
  const Value items =
      b.Op("TensorListStack", {list, shape}, {{"element_dtype", item.dtype}});
  const Value tiled =
      b.BroadcastTo(b.ExpandDims(items, 1),
                    b.Vector({b.DimOf(items, 0), batch.rows(), shape}));
  return Batched{b.Op("TensorListFromTensor",
                      {tiled, batch.ElementShape(declared, item)})};
}

}  // namespace

Lifted Uniform::Widen(Batch& batch, const TensorType& from,
                      const TensorType& to, Form form) const {
  if (OptionalOf(to) != nullptr) return Unwrap(batch, value_, from, to, form);
  if (ListOf(to) != nullptr)
    return batch.Widen(TileList(batch, value_, from, to), to, form);
  if (IsHandle(to.dtype))
    return batch.Fail(form, "a resource or variant would differ between rows");
  return Lifted::Null(form).WithValue(batch.Tile(value_));
}

}  // namespace hoist
