#include "hoist/vectorization/values/packed.h"

#include <vector>

#include "hoist/graph/ir/equivalence.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

// An item's row is the number of rows that end at or before it.
Packed Packed::OfLengths(Builder& b, Value lengths) {
  const Value total = b.Op("Sum", {lengths, 0});
  const Value endings = b.Op("UnsortedSegmentSum",
                             {b.Op("OnesLike", {lengths}),
                              b.Op("Cumsum", {lengths, 0}), b.Add(total, 1)});
  return {Value(), lengths,
          b.Subvector(b.Op("Cumsum", {endings, 0}), 0, total)};
}

Packed Packed::OfRows(Builder& b, Value batched) {
  const Value rows = b.DimOf(batched, 0);
  const Value length = b.DimOf(batched, 1);
  const Value total = b.Mul(rows, length);
  return {b.Reshape(batched, b.Vector({total, b.DimsOf(batched, 2)})),
          b.Op("Fill", {b.Vector({rows}), length}),
          b.Op("FloorDiv", {b.Range(0, total), b.Op("Maximum", {length, 1})})};
}

Packed Packed::Of(Builder& b, const Padded& padded) {
  if (padded.varying_axes().empty()) return OfRows(b, padded.value());
  if (padded.varying_axes() != std::vector{0}) {
    b.Fail(absl::UnimplementedError(
        "another axis of its input than the first differs in size between "
        "rows"));
  }
  return OfLengths(b, padded.lengths()).WithValue(padded.Cells(b, 1));
}

Packed Packed::OfOwners(Builder& b, Value rows, Value owners) {
  owners = b.Cast(owners, DType::kInt32);
  return {
      Value(),
      b.Op("UnsortedSegmentSum", {b.Op("OnesLike", {owners}), owners, rows}),
      owners};
}

bool Packed::HasLengthsOf(const Packed& other) const {
  return ComputeSame(lengths_, other.lengths_);
}

Value Packed::Starts(Builder& b) const { return hoist::Starts(b, lengths_); }

Value Packed::Totals(Builder& b, Value items) const {
  return b.Op("UnsortedSegmentSum", {items, owners_, b.DimOf(lengths_, 0)});
}

Packed Packed::Filtered(Builder& b, Value mask) const {
  const Value kept = Positions(b, mask);
  return OfOwners(b, b.DimOf(lengths_, 0), b.Gather(owners_, kept))
      .WithValue(GatherDensely(b, value_, kept));
}

Value Packed::Spread(Builder& b, Value batched) const {
  return batched.rank() == 0 ? batched : GatherDensely(b, batched, owners_);
}

Value Packed::Count(Builder& b, Value first, const Operand& stride) const {
  const DType dtype = first.dtype();
  const Value places = b.Range(0, b.DimOf(owners_, 0));
  Value steps = b.Cast(b.Sub(places, Spread(b, Starts(b))), dtype);
  if (const Value step = b.Constant(stride, dtype); step.type().Int() != 1)
    steps = b.Mul(steps, Spread(b, step));
  if (first.type().Int() == 0 && first.rank() == 0) return steps;
  return b.Add(steps, Spread(b, first));
}

Value Packed::Unpack(Builder& b) const {
  return b.Reshape(value_,
                   b.Vector({b.DimOf(lengths_, 0), OneLength(b, lengths_),
                             b.DimsOf(value_, 1)}));
}

std::vector<TensorType> Packed::HeldTypes(const TensorType& type, Dim rows) {
  return {{type.dtype, type.shape.Row().Batched(Dim())},
          {DType::kInt32, Shape::Vector(rows)},
          {DType::kInt32, Shape::OfRank(1)}};
}

}  // namespace hoist
