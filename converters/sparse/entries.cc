#include "hoist/converters/sparse/entries.h"

#include <algorithm>
#include <vector>

#include "hoist/converters/array/slicing.h"
#include "hoist/graph/ir/type_lattice.h"

namespace hoist {

Entries Entries::In(Lifting& c, int indices, int step) {
  const int shape = indices + 2 * step;
  const int64_t rank =
      Merge(c.InputType(indices).shape.dim(1), c.InputType(shape).shape.dim(0))
          .value();
  if (rank < 1 || rank > kMaxKnownElements || c.InputRank(indices) != 2)
    c.Fail(
        absl::UnimplementedError("the rank of its sparse tensor is not known"));
  const Packed own = c.PackedInput(indices);
  return {own, ItemsLike(c, indices + step, indices, own),
          WideSizesIn(c, shape,
                      static_cast<int>(
                          std::clamp<int64_t>(rank, 1, kMaxKnownElements)))};
}

Entries Entries::Split(Lifting& c, Value indices, Value values) {
  return {Packed::OfOwners(c, c.rows(), c.Gather(indices, 0, 1))
              .WithValue(ColumnsFrom(c, indices, 1)),
          values};
}

Value Entries::Joined(Builder& b) const {
  const Value own = b.Cast(indices.value(), DType::kInt64);
  return b.Op("ConcatV2",
              {Column(b, b.Cast(indices.owners(), DType::kInt64)), own, 1});
}

Operands Entries::AsOperands(Lifting& c) const {
  return {Joined(c), values, ShapeOfAll(c, sizes)};
}

std::vector<Lifted> Entries::AsOutputs(Lifting& c) const {
  std::vector<Lifted> outputs = {indices, indices.WithValue(values)};
  if (sizes.empty()) return outputs;
  if (std::ranges::all_of(sizes, [](Value size) { return size.rank() == 0; })) {
    outputs.emplace_back(Uniform{c.Vector(sizes)});
    return outputs;
  }
  std::vector<Value> columns;
  columns.reserve(sizes.size());
  for (const Value size : sizes) columns.push_back(c.batch().ForEachRow(size));
  outputs.emplace_back(Batched{c.Op("Pack", columns, {{"axis", 1}})});
  return outputs;
}

std::vector<Value> WideSizesIn(Lifting& c, int input, int count) {
  std::vector<Value> sizes(count);
  for (int i = 0; i < count; ++i)
    sizes[i] = c.Cast(ElementOf(c, input, i).value, DType::kInt64);
  return sizes;
}

Padded WithSizes(Builder& b, Value dense, const std::vector<Value>& sizes) {
  Padded padded(dense);
  for (int axis = 0; axis < sizes.size(); ++axis)
    padded = padded.WithSize(axis, b.Cast(sizes[axis], DType::kInt32));
  return padded;
}

Value ShapeOfAll(Lifting& c, const std::vector<Value>& sizes) {
  Operands shape = {c.Cast(c.rows(), DType::kInt64)};
  for (const Value size : sizes) shape.emplace_back(Longest(c, size));
  return c.Vector(shape);
}

}  // namespace hoist
