#include "hoist/vectorization/values/boxed.h"

#include <vector>

#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Grows the rows of all `tensors` to one shape.
void GrowAlike(Builder& b, std::vector<Value>& tensors) {
  for (int axis = 1; axis < tensors[0].rank(); ++axis) {
    Value capacity = b.Constant(0);
    for (const Value tensor : tensors)
      capacity = b.Op("Maximum", {capacity, b.DimOf(tensor, axis)});
    for (Value& tensor : tensors) tensor = Grow(b, tensor, capacity, axis);
  }
}

}  // namespace

Padded Boxed::Open(Builder& b, const TensorType& type) const {
  Padded padded(value_);
  for (int axis = 0; axis < type.shape.rank(); ++axis) {
    const Dim size = type.shape.dim(axis);
    if (!size.known()) {
      padded = padded.WithSize(axis, b.Gather(shapes_, axis, 1));
    } else if (value_.shape().dim(axis + 1) != size) {
      padded = padded.CutTo(b, axis, b.Constant(size.value()));
    }
  }
  return padded;
}

std::vector<TensorType> Boxed::HeldTypes(const TensorType& type, Dim rows) {
  return {{type.dtype, WithoutSymbols(type).shape.Batched(rows)},
          {DType::kInt32, Shape(Dims{rows, type.shape.rank()})}};
}

Boxed Boxed::Zeros(Batch& batch, const TensorType& type) {
  Builder& b = batch.builder();
  Operands shape = {batch.rows()};
  for (const Dim size : type.shape.dims())
    shape.emplace_back(size.known() ? size.value() : 0);
  return {b, Padded(b.Zeros(b.Vector(shape), type.dtype))};
}

Boxed Boxed::Stitch(Batch& batch, const std::vector<Value>& indices,
                    const std::vector<Boxed>& parts) {
  Builder& b = batch.builder();
  std::vector<Value> values;
  std::vector<Value> shapes = indices;
  for (const Boxed& part : parts) {
    values.push_back(part.value_);
    shapes.push_back(part.shapes_);
  }
  GrowAlike(b, values);
  values.insert(values.begin(), indices.begin(), indices.end());
  return {b.Op("DynamicStitch", values), b.Op("DynamicStitch", shapes)};
}

Boxed Boxed::Take(Batch& batch, const TensorType&, Value indices) const {
  Builder& b = batch.builder();
  return {TakeRows(b, value_, indices), b.Gather(shapes_, indices)};
}

Boxed Boxed::Put(Batch& batch, Value indices, const Boxed& part) const {
  Builder& b = batch.builder();
  std::vector<Value> values = {value_, part.value_};
  GrowAlike(b, values);
  return {PutRows(b, values[0], indices, values[1]),
          PutRows(b, shapes_, indices, part.shapes_)};
}

}  // namespace hoist
