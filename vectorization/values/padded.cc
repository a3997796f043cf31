#include "hoist/vectorization/values/padded.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Dim KnownCapacity(const Padded& x) {
  return x.value().shape().dim(x.axis() + 1);
}

}  // namespace

Padded Padded::FromItems(Builder& b, Value items, Value lengths) {
  const Value starts = b.Op("Cumsum", {lengths, 0}, {{"exclusive", true}});
  const Value positions =
      b.Add(b.ExpandDims(starts, 1), b.Range(0, Longest(b, lengths)));
  const Value last = b.Sub(b.DimOf(items, 0), 1);
  return {b.Gather(items, b.Op("Minimum", {positions, last})), lengths};
}

void Padded::Agree(Builder& b, const std::vector<Padded*>& operands) {
  const Padded& first = *operands[0];
  Value lengths = first.lengths_;
  bool one_capacity = true;
  for (const Padded* other : operands) {
    one_capacity &= KnownCapacity(*other).SameAs(KnownCapacity(first));
    if (other->HasLengthsOf(first)) continue;
    lengths =
        CheckedAll(b, lengths, b.Op("Equal", {first.lengths_, other->lengths_}),
                   "The operands of an op differ in size.");
  }
  const Value capacity = one_capacity ? Value() : Longest(b, lengths);
  for (Padded* operand : operands) {
    operand->lengths_ = lengths;
    if (capacity) *operand = operand->CutTo(b, capacity);
  }
}

// Two slices up to one `n` compute their lengths apart, but alike.
bool Padded::HasLengthsOf(const Padded& other) const {
  return ComputeSame(lengths_, other.lengths_);
}

Value Padded::Occupied(Builder& b) const {
  const Value capacity = Capacity(b);
  const Value occupied =
      b.Op("Less", {b.Range(0, capacity), b.ExpandDims(lengths_, 1)});
  const Value after = b.Sub(b.RankOf(value_), axis_ + 2);
  return b.Reshape(
      occupied, b.Vector({b.DimOf(lengths_, 0), std::vector<int64_t>(axis_, 1),
                          capacity, b.Op("Fill", {b.Vector({after}), 1})}));
}

Padded Padded::Trimmed(Builder& b) const {
  return CutTo(b, Longest(b, lengths_));
}

Value Padded::Unpad(Builder& b) const {
  return b.Gather(value_, b.Range(0, OneLength(b, lengths_)), axis_ + 1);
}

Padded Padded::Rearranged(Batch batch, Value lengths,
                          absl::FunctionRef<Value(Value)> position) const {
  const Value positions = Positions(batch, lengths, position);
  return {batch.builder().Gather(value_, positions, axis_ + 1, 1), lengths,
          axis_};
}

Value Padded::Positions(Batch batch, Value lengths,
                        absl::FunctionRef<Value(Value)> position) const {
  Builder& b = batch.builder();
  const Value capacity = Longest(b, lengths);
  // Only the positions of padding can be out of range.
  const Value last = b.Sub(Capacity(b), 1);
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
    lengths.push_back(part.lengths_);
  }
  return {b.Op("DynamicStitch", values), b.Op("DynamicStitch", lengths)};
}

Padded Padded::Take(Batch& batch, const TensorType&, Value indices) const {
  Builder& b = batch.builder();
  return {TakeRows(b, value_, indices), b.Gather(lengths_, indices), axis_};
}

Padded Padded::Put(Batch& batch, Value indices, const Padded& part) const {
  Builder& b = batch.builder();
  const Value grown = Grow(b, value_, part.Capacity(b));
  const Value rows = Grow(b, part.value_, b.DimOf(grown, 1));
  return {PutRows(b, grown, indices, rows),
          PutRows(b, lengths_, indices, part.lengths_)};
}

Padded Padded::CutTo(Builder& b, Value capacity) const {
  const std::vector<int64_t> zeros(axis_ + 2, 0);
  const std::vector<int64_t> ones(axis_ + 2, 1);
  const Value end = b.Vector({std::vector<int64_t>(axis_ + 1, 0), capacity});
  return WithValue(b.Op("StridedSlice", {value_, zeros, end, ones},
                        {{"end_mask", (1 << (axis_ + 1)) - 1}}));
}

}  // namespace hoist
