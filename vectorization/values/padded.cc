#include "hoist/vectorization/values/padded.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Dim KnownCapacity(const Padded::Side& side) {
  return side.tensor->value().shape().dim(side.axis + 1);
}

}  // namespace

Padded::Padded(Value value, Value size, int axis)
    : Padded(Padded(value).WithSize(axis, size)) {}

Padded Padded::FromItems(Builder& b, Value items, Value lengths) {
  const Value positions =
      b.Add(Column(b, Starts(b, lengths)), b.Range(0, Longest(b, lengths)));
  const Value last = b.Sub(b.DimOf(items, 0), 1);
  return {GatherDensely(b, items, b.Op("Minimum", {positions, last})), lengths};
}

Padded Padded::FromCells(Batch batch, Value cells,
                         absl::Span<const Value> sizes) {
  Builder& b = batch.builder();
  if (sizes.size() == 1) return FromItems(b, cells, batch.ForEachRow(sizes[0]));
  const auto rank = std::ssize(sizes) + 1;
  const auto by_row = [&](Value size) {
    return RaiseRank(b, batch.ForEachRow(size), b.Constant(rank));
  };
  Value stride = b.Constant(1);
  Value within = b.Constant(0);
  for (int64_t axis = rank - 2; axis >= 0; --axis) {
    const Value capacity = Longest(b, sizes[axis]);
    const Value steps = b.Reshape(
        b.Range(0, capacity),
        b.Vector({capacity, std::vector<int64_t>(rank - 2 - axis, 1)}));
    within = b.Add(within, b.Mul(steps, by_row(stride)));
    stride = b.Mul(stride, sizes[axis]);
  }
  const Value positions =
      b.Add(within, by_row(Starts(b, batch.ForEachRow(stride))));
  // Rows that are all empty can still have padding, which needs a cell to read.
  const Value spare = b.Zeros(b.Vector({1, b.DimsOf(cells, 1)}), cells.dtype());
  Padded padded(GatherDensely(b, b.Op("ConcatV2", {cells, spare, 0}),
                              b.Op("Minimum", {positions, b.DimOf(cells, 0)})));
  for (int axis = 0; axis < sizes.size(); ++axis)
    padded = padded.WithSize(axis, sizes[axis]);
  return padded;
}

Value Padded::Agree(Builder& b, absl::Span<const Side> sides) {
  const auto* const model = std::ranges::find_if(
      sides, [](const Side& side) { return side.tensor->Varies(side.axis); });
  if (model == sides.end()) return sides[0].tensor->Size(b, sides[0].axis);
  const Value given = model->tensor->lengths(model->axis);
  Value lengths = given;
  bool one_capacity = true;
  for (const Side& side : sides) {
    one_capacity &=
        &side == model || KnownCapacity(side).SameAs(KnownCapacity(*model));
    const Value own = side.tensor->Size(b, side.axis);
    // Two slices up to one `n` compute their lengths apart, but alike.
    if (side.size.SameAs(model->size) || ComputeSame(own, given)) continue;
    lengths = CheckedAll(b, lengths, b.Op("Equal", {given, own}),
                         "The operands of an op differ in size.");
  }
  Value capacity;
  if (!one_capacity) {
    Value least = model->tensor->Capacity(b, model->axis);
    for (const Side& side : sides)
      least = b.Op("Minimum", {least, side.tensor->Capacity(b, side.axis)});
    capacity = RoomFor(b, lengths, least);
  }
  for (const auto& [tensor, axis, size] : sides) {
    *tensor = tensor->WithSize(axis, lengths);
    if (capacity) *tensor = tensor->CutTo(b, axis, capacity);
  }
  return lengths;
}

Value Padded::lengths(int axis) const {
  const auto* const found = std::ranges::find(varying_, axis, &Varying::axis);
  return found != varying_.end() ? found->lengths : Value();
}

bool Padded::Varies(int axis) const {
  return std::ranges::count(varying_, axis, &Varying::axis) > 0;
}

std::vector<int> Padded::varying_axes() const {
  std::vector<int> axes(varying_.size());
  std::ranges::transform(varying_, axes.begin(), &Varying::axis);
  return axes;
}

Value Padded::Size(Builder& b, int axis) const {
  return Varies(axis) ? lengths(axis) : Capacity(b, axis);
}

Value Padded::Shapes(Builder& b) const {
  if (value_.rank() < 0)
    return b.Fail(absl::UnimplementedError(kRankOfIrregular));
  const Value rows = b.Vector({b.DimOf(value_, 0)});
  if (value_.rank() == 1) return b.Zeros(b.Vector({rows, 0}), DType::kInt32);
  std::vector<Value> sizes(value_.rank() - 1);
  for (int axis = 0; axis < sizes.size(); ++axis) {
    sizes[axis] =
        Varies(axis) ? lengths(axis) : b.Op("Fill", {rows, Capacity(b, axis)});
  }
  return b.Op("Pack", sizes, {{"axis", 1}});
}

Padded Padded::WithValue(Value value) const {
  Padded changed = *this;
  changed.value_ = value;
  return changed;
}

Padded Padded::WithSize(int axis, Value size) const {
  Padded changed = WithoutAxis(axis);
  if (size.rank() != 0) {
    changed.varying_.insert(
        std::ranges::upper_bound(changed.varying_, axis, {}, &Varying::axis),
        {axis, size});
  }
  return changed;
}

Padded Padded::WithoutAxis(int axis) const {
  Padded changed(value_);
  for (const Varying& varying : varying_) {
    if (varying.axis != axis) changed.varying_.push_back(varying);
  }
  return changed;
}

Padded Padded::WithLengthsOf(const Padded& source,
                             absl::FunctionRef<int(int)> place) const {
  Padded changed = *this;
  for (const auto& [axis, lengths] : source.varying_) {
    if (const int to = place(axis); to >= 0)
      changed = changed.WithSize(to, lengths);
  }
  return changed;
}

Value Padded::Occupied(Builder& b) const {
  Value all;
  for (const Varying& varying : varying_) {
    const Value own = Occupied(b, varying.axis);
    all = all ? b.Op("LogicalAnd", {all, own}) : own;
  }
  return all;
}

Value Padded::Occupied(Builder& b, int axis) const {
  const Value places = b.Range(0, Capacity(b, axis));
  return Along(b, b.Op("Less", {places, Column(b, lengths(axis))}), axis);
}

Value Padded::Along(Builder& b, Value x, int axis) const {
  const Value after = b.Sub(b.RankOf(value_), axis + 2);
  return b.Reshape(
      x, b.Vector({b.DimOf(x, 0), std::vector<int64_t>(axis, 1), b.DimOf(x, 1),
                   b.Op("Fill", {b.Vector({after}), 1})}));
}

// A mask that broadcasts along two axes costs more than another Select.
Value Padded::Filled(Builder& b, const Operand& filler) const {
  Value filled = value_;
  for (const Varying& varying : varying_)
    filled = b.Select(Occupied(b, varying.axis), filled, filler);
  return filled;
}

Padded Padded::Trimmed(Builder& b) const {
  Padded trimmed = *this;
  for (const auto& [axis, lengths] : varying_)
    trimmed = trimmed.CutTo(b, axis, RoomFor(b, lengths, Capacity(b, axis)));
  return trimmed;
}

Padded Padded::CutTo(Builder& b, int axis, Value capacity) const {
  const std::vector<int64_t> zeros(axis + 2, 0);
  const std::vector<int64_t> ones(axis + 2, 1);
  const Value end = b.Vector({std::vector<int64_t>(axis + 1, 0), capacity});
  return WithValue(b.Op("StridedSlice", {value_, zeros, end, ones},
                        {{"end_mask", (1 << (axis + 1)) - 1}}));
}

Padded Padded::GrownTo(Builder& b, int axis, Value capacity) const {
  return WithValue(Grow(b, value_, capacity, axis + 1));
}

Padded Padded::Unpadded(Builder& b, int axis) const {
  if (!Varies(axis)) return *this;
  return CutTo(b, axis, OneLength(b, lengths(axis))).WithoutAxis(axis);
}

Value Padded::Cells(Builder& b, int axes) const {
  const Value leading = b.DimsOf(value_, 0, axes + 1);
  const Value count = b.Product(leading);
  const Value cells =
      b.Reshape(value_, b.Vector({count, b.DimsOf(value_, axes + 1)}));
  if (varying_.empty()) return cells;
  Value kept = Occupied(b);
  kept = b.BroadcastTo(b.Reshape(kept, b.DimsOf(kept, 0, axes + 1)), leading);
  return GatherDensely(b, cells,
                       hoist::Positions(b, b.Reshape(kept, b.Vector({count}))));
}

Padded Padded::Rearranged(Batch batch, int axis, Value size,
                          absl::FunctionRef<Value(Value)> position,
                          Value bound) const {
  Builder& b = batch.builder();
  const Value positions = RaiseRank(
      b, Positions(batch, axis, size, position, bound), b.Constant(axis + 2));
  return WithValue(GatherAlongRows(b, value_, positions, axis + 1))
      .WithSize(axis, size);
}

Value Padded::Positions(Batch batch, int axis, Value size,
                        absl::FunctionRef<Value(Value)> position,
                        Value bound) const {
  Builder& b = batch.builder();
  const Value capacity = RoomFor(b, size, bound);
  // Only the positions of padding can be out of range.
  const Value last = b.Sub(Capacity(b, axis), 1);
  const Value positions = b.Op(
      "Maximum", {b.Op("Minimum", {position(b.Range(0, capacity)), last}), 0});
  return b.BroadcastTo(positions, b.Vector({batch.rows(), capacity}));
}

std::vector<TensorType> Padded::HeldTypes(const TensorType& type, Dim rows) {
  const HandleType* list = ListOf(ContentOf(type));
  const TensorType item =
      list != nullptr ? ContentOf(list->item) : TensorType();
  return {{item.dtype, item.shape.Batched(Dim()).Batched(rows)},
          {DType::kInt32, Shape::Vector(rows)}};
}

Padded Padded::Zeros(Batch& batch, const TensorType& type) {
  Builder& b = batch.builder();
  const TensorType& item = batch.DenseItem(type);
  return {
      b.Zeros(b.Vector({batch.rows(), 0, batch.RowShape(item)}), item.dtype),
      batch.Tile(b.Constant(0))};
}

Padded Padded::Stitch(Batch& batch, const std::vector<Value>& indices,
                      const std::vector<Padded>& parts) {
  Builder& b = batch.builder();
  Value capacity = b.Constant(0);
  for (const Padded& part : parts)
    capacity = b.Op("Maximum", {capacity, part.Capacity(b)});
  std::vector<Value> values = indices;
  std::vector<Value> lengths = indices;
  for (const Padded& part : parts) {
    values.push_back(Grow(b, part.value_, capacity));
    lengths.push_back(part.lengths());
  }
  return {b.Op("DynamicStitch", values), b.Op("DynamicStitch", lengths)};
}

Padded Padded::Take(Batch& batch, const TensorType&, Value indices) const {
  Builder& b = batch.builder();
  Padded taken = WithValue(TakeRows(b, value_, indices));
  for (Varying& varying : taken.varying_)
    varying.lengths = b.Gather(varying.lengths, indices);
  return taken;
}

Padded Padded::Put(Batch& batch, Value indices, const Padded& part) const {
  Builder& b = batch.builder();
  const Value grown = Grow(b, value_, part.Capacity(b));
  const Value rows = Grow(b, part.value_, b.DimOf(grown, 1));
  return {PutRows(b, grown, indices, rows),
          PutRows(b, lengths(), indices, part.lengths())};
}

}  // namespace hoist
