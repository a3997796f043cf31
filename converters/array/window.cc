#include "hoist/converters/array/window.h"

#include <algorithm>
#include <iterator>

#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// A batch can have more cells than an int32 counts.
Value Wide(Builder& b, Value x) { return b.Cast(x, DType::kInt64); }

}  // namespace

Value GatherAlong(Conversion& c, const BroadcastOperand& params, Value indices,
                  Value axis) {
  if (params.batched) return c.Gather(params.value, indices, c.Add(axis, 1), 1);
  // The rows come out where the indices go in.
  return MoveToFront(c, c.Gather(params.value, indices, axis), axis);
}

void Window::Narrow(int axis, Value start, Value size) {
  while (std::ssize(extents_) < axis)
    extents_.push_back({Value(), c_.Element(row_shape_, extents_.size())});
  extents_.push_back({start, size});
}

Value Window::PartShape() const {
  Operands sizes = {c_.rows()};
  for (const Extent& extent : extents_) sizes.emplace_back(extent.size);
  sizes.emplace_back(CellShape());
  return c_.Vector(sizes);
}

Value Window::Take(const BroadcastOperand& whole) const {
  if (extents_.empty())
    return whole.batched ? whole.value : c_.Tile(whole.value);
  const auto is_narrowed = [](const Extent& x) { return x.start != Value(); };
  if (std::ranges::count_if(extents_, is_narrowed) == 1) {
    const auto [start, size] = extents_.back();
    Value positions = c_.ExpandDims(start, 1);
    if (size.type().Int() != 1)
      positions = c_.Add(positions, c_.Range(0, c_.Cast(size, start.dtype())));
    return GatherAlong(c_, whole, positions, c_.Constant(extents_.size() - 1));
  }
  // One axis after the other would copy much that lies outside of the box.
  const Value cells = c_.Reshape(
      whole.value, c_.Vector({CountCells(whole.batched), CellShape()}));
  return c_.Reshape(c_.Gather(cells, Cells(whole.batched)), PartShape());
}

Value Window::Put(Value part) const {
  if (extents_.empty()) return part;
  const Value cells = Cells(/*in_all_rows=*/true);
  const Value content =
      c_.Reshape(part, c_.Vector({c_.ShapeOf(cells), CellShape()}));
  // Summing into the zeros would lose the sign of a zero.
  const Value zeros = c_.Zeros(
      c_.Vector({CountCells(/*in_all_rows=*/true), CellShape()}), part.dtype());
  const Value whole = Overwrite(c_, zeros, c_.ExpandDims(cells, -1), content);
  return c_.Reshape(whole, c_.Vector({c_.rows(), row_shape_}));
}

Value Window::PutOver(Value part, Value background) const {
  if (extents_.empty()) return part;
  const Value inside = Put(c_.Op("Fill", {PartShape(), 1.0}));
  return c_.Select(c_.Cast(inside, DType::kBool), Put(part), background);
}

Value Window::CellShape() const {
  return c_.Subvector(row_shape_, extents_.size());
}

Value Window::CountCells(bool in_all_rows) const {
  const Value count =
      c_.Product(Wide(c_, c_.Subvector(row_shape_, 0, extents_.size())));
  return in_all_rows ? c_.Mul(count, Wide(c_, c_.rows())) : count;
}

Value Window::Cells(bool in_all_rows) const {
  // Each row's first cell, and how far from it the others are in every row.
  Value first = in_all_rows ? c_.Range(0, Wide(c_, c_.rows()))
                            : c_.Constant(0, DType::kInt64);
  Value distances = c_.Constant({0}, DType::kInt64);
  Value fits;
  for (int axis = 0; axis < extents_.size(); ++axis) {
    const Value length = Wide(c_, c_.Element(row_shape_, axis));
    const Value size = Wide(c_, extents_[axis].size);
    distances = c_.Reshape(
        c_.Add(c_.ExpandDims(c_.Mul(distances, length), 1), c_.Range(0, size)),
        {-1});
    first = c_.Mul(first, length);
    if (!extents_[axis].start) continue;
    const Value start = Wide(c_, extents_[axis].start);
    first = c_.Add(first, start);
    const Value in_range = c_.Op(
        "LogicalAnd", {c_.Op("GreaterEqual", {start, 0}),
                       c_.Op("LessEqual", {start, c_.Sub(length, size)})});
    fits = fits ? c_.Op("LogicalAnd", {fits, in_range}) : in_range;
  }
  // A box that sticks out moves past the last cell, where kernels reject it.
  first = c_.Select(fits, first, CountCells(in_all_rows));
  return c_.Add(c_.ExpandDims(first, 1), distances);
}

}  // namespace hoist
