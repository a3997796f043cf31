#include "hoist/converters/common/folding.h"

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

Value FromFront(Builder& b, int64_t axis, Value rank) {
  return axis < 0 ? b.Add(rank, axis) : b.Constant(axis);
}

// `sizes` with `replacement` in the place of one axis.
Value Replaced(Builder& b, Value sizes, int64_t axis, Value replacement) {
  Operands parts = {b.Subvector(sizes, 0, axis), replacement};
  if (axis != -1) parts.emplace_back(b.Subvector(sizes, axis + 1));
  return b.Vector(parts);
}

}  // namespace

Value Folded(Conversion& c, int input) { return FoldRows(c, c.Batched(input)); }

Operands FoldedThenUniform(Conversion& c, int count) {
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i)
    inputs.emplace_back(i < count ? Folded(c, i) : c.Uniform(i));
  return inputs;
}

Value Unfolded(Conversion& c, Value output, int like) {
  // Some of oneDNN's kernels give an empty result the shape of their input.
  if (const Shape& row = c.OutputType(output.index()).shape; row.IsFullyKnown())
    return c.Reshape(output, c.Vector({c.rows(), *KnownValues(row.dims())}));
  return c.Reshape(output, c.Vector({c.rows(), c.Element(c.RowShape(like), 0),
                                     c.DimsOf(output, 1)}));
}

Converter WithRowsFoldedOn(int count) {
  return [count](Conversion& c) {
    std::vector<Value> outputs = c.Reuse(FoldedThenUniform(c, count)).outputs();
    for (Value& output : outputs) output = Unfolded(c, output, 0);
    return c.Return(outputs);
  };
}

Value FoldedInto(Conversion& c, int input, int64_t axis) {
  c.RequireRows();
  const Value rank = c.RowRank(input);
  const Value place = c.Add(FromFront(c, axis, rank), 1);
  const Value order =
      c.Vector({c.Range(1, place), 0, c.Range(place, c.Add(rank, 1))});
  const Value moved = c.Transpose(c.Batched(input), order);
  return c.Reshape(moved, FoldedSizes(c, c.RowShape(input), axis));
}

Value UnfoldedFrom(Conversion& c, Value x, int64_t axis) {
  c.RequireRows();
  const Value size = c.Op("FloorDiv", {c.DimOf(x, axis), c.rows()});
  const Value pair = c.Vector({c.rows(), size});
  const Value split = c.Reshape(x, Replaced(c, c.ShapeOf(x), axis, pair));
  return MoveToFront(c, split, FromFront(c, axis, c.RankOf(x)));
}

Value FoldedSizes(Conversion& c, Value sizes, int64_t axis) {
  const Value rows = c.Cast(c.rows(), sizes.dtype());
  return Replaced(c, sizes, axis, c.Mul(rows, c.Element(sizes, axis)));
}

absl::Status ReturnFirstBatched(Lifting& c, const std::vector<Value>& batched,
                                Value result) {
  std::vector<Lifted> outputs(c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i) {
    outputs[i] = i < batched.size() ? Lifted(Batched{batched[i]})
                                    : Uniform{result.output(i)};
  }
  return c.ReturnLifted(outputs);
}

int ChannelAxis(const Conversion& c) {
  return c.Attr<std::string>("data_format").starts_with("NC") ? 1 : -1;
}

Value Widened(Builder& b, Value x) {
  const bool is_narrow = IsFloating(x.dtype()) && ByteSize(x.dtype()) == 2;
  return is_narrow ? b.Cast(x, DType::kFloat) : x;
}

}  // namespace hoist
