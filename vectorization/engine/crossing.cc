#include "hoist/vectorization/engine/crossing.h"

#include <optional>
#include <vector>

#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ops/shape_rules/rules.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {
namespace {

TensorType TypeOfCells(const TensorType& type, int axes) {
  return {type.dtype, Shape(Subrange(type.shape.dims(), axes)).Batched(Dim())};
}

}  // namespace

Value LoopExit::Result(Builder& b, Value inside) const {
  if (kind == Kind::kWhole) return inside;
  if (kind == Kind::kShape) return b.ShapeOf(inside);
  return Wrap(b,
              b.Reshape(inside, b.Vector({b.Product(b.DimsOf(inside, 0, axes)),
                                          b.DimsOf(inside, axes)})));
}

Lifted LeaveLoop(Batch batch, const SizeTable& sizes, Value value,
                 const std::optional<Shape>& shape,
                 std::vector<LoopExit>& exits) {
  Builder& b = batch.builder();
  const auto exit = [&](LoopExit::Kind kind, DType dtype, const Shape& row) {
    Node* stand_in =
        b.graph().Add({.name = value.node()->name,
                       .op = &b.module().Op("Identity"),
                       .attrs = {{"T", dtype}},
                       .types = {{dtype, row.Batched(RowCount(batch.rows()))}},
                       .generated = true});
    NameUnknowns(b.module(), stand_in->types[0]);
    exits.push_back({value, kind, stand_in});
    return stand_in->output(0);
  };
  if (shape) {
    const Value rows = exit(LoopExit::Kind::kWhole, value.dtype(), *shape);
    return IsHandle(value.dtype()) ? Lifted(Handles{rows}) : Batched{rows};
  }

  const Dims& dims = value.shape().dims();
  int axes = value.rank();
  while (sizes.Has(dims[axes - 1])) --axes;
  const Value shapes =
      exit(LoopExit::Kind::kShape, DType::kInt32, Shape::Vector(value.rank()));
  const Value cells = UnwrapRows(
      b, exit(LoopExit::Kind::kCells, DType::kVariant, Shape::Scalar()),
      TypeOfCells(value.type(), axes));
  exits.back().axes = axes;
  std::vector<Value> own(axes);
  for (int axis = 0; axis < axes; ++axis) {
    own[axis] = sizes.Has(dims[axis]) ? sizes.Size(b, dims[axis])
                                      : b.Gather(shapes, axis, 1);
  }
  const Lifted lifted =
      axes == 1 ? Lifted(Packed::OfLengths(b, own[0]).WithValue(cells))
                : Padded::FromCells(batch, cells, own);
  return b.status().ok() ? lifted : Lifted();
}

Value EnterLoop(Builder& outside, Builder& inside, const Lifted& lifted,
                const TensorType& type,
                absl::FunctionRef<Value(Value)> row_of) {
  const int axes = lifted.varying_axes().back() + 1;
  const auto unwrapped = [&](Value cells, Value counts) {
    return Unwrap(inside, row_of(WrapRows(outside, cells, counts)),
                  TypeOfCells(type, axes));
  };
  Value row;
  if (axes == 1) {
    const Packed items = lifted.Pack(outside);
    row = unwrapped(items.value(), items.lengths());
  } else {
    const Padded padded = lifted.As<Padded>();
    const Value shapes = padded.Shapes(outside);
    const Value counts = outside.Op(
        "Prod", {outside.Op("Slice", {shapes, {0, 0}, {-1, axes}}), 1});
    row = inside.Reshape(unwrapped(padded.Cells(outside, axes), counts),
                         row_of(shapes));
  }
  if (row) row.node()->types[row.index()].shape = type.shape;
  if (!inside.status().ok()) outside.Fail(inside.status());
  return row;
}

}  // namespace hoist
