#include <cstdint>
#include <vector>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"

namespace hoist {
namespace {

absl::Status ConvertReshape(Conversion& c) {
  // A -1 would be ambiguous on an empty batch.
  const Shape& result = c.OutputType(0).shape;
  const Value row_shape = result.IsFullyKnown()
                              ? c.Constant(*KnownValues(result.dims()))
                              : c.Uniform(1);
  return c.Return(c.Reshape(c.Batched(0), c.Vector({c.rows(), row_shape})));
}

absl::Status ConvertExpandDims(Conversion& c) {
  return c.ReuseOp({c.Batched(0),
                    c.BatchedAxis(c.Uniform(1), c.OutputType(0).shape.rank())});
}

absl::Status ConvertSqueeze(Conversion& c) {
  auto axes = c.Attr<std::vector<int64_t>>("squeeze_dims");
  if (!axes.empty()) {
    for (int64_t& axis : axes) axis = c.BatchedAxis(axis, c.InputRank(0));
    return c.Return(c.Squeeze(c.Batched(0), axes));
  }
  // Without axes, it would also remove a batch of one.
  const Shape& result = c.OutputType(0).shape;
  const Value sizes = c.RowShape(0);
  const Value kept =
      result.IsFullyKnown()
          ? c.Constant(*KnownValues(result.dims()))
          : c.Op("GatherNd",
                 {sizes, c.Op("Where", {c.Op("NotEqual", {sizes, 1})})});
  return c.Return(c.Reshape(c.Batched(0), c.Vector({c.rows(), kept})));
}

absl::Status ConvertTranspose(Conversion& c) {
  return c.ReuseOp(
      {c.Batched(0),
       c.Vector({0, c.BatchedAxis(c.Uniform(1), c.InputRank(0))})});
}

absl::Status ConvertReverseV2(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.BatchedAxis(c.Uniform(1), c.InputRank(0))});
}

absl::Status ConvertReverse(Conversion& c) {
  c.RequireRows();
  return c.ReuseOp(
      {c.Batched(0),
       c.Op("ConcatV2", {c.Constant({0}, DType::kBool), c.Uniform(1), 0})});
}

}  // namespace

void RegisterLayout(LiftingRegistry& registry) {
  registry.Add("Reshape", ConvertReshape, "the shape is uniform");
  registry.Add("ExpandDims", ConvertExpandDims, "the axis is uniform");
  registry.Add("Squeeze", ConvertSqueeze);
  registry.Add({"ConjugateTranspose", "Transpose"}, ConvertTranspose,
               "the permutation is uniform");
  registry.Add("ReverseV2", ConvertReverseV2, "the axes are uniform");
  registry.Add("Reverse", ConvertReverse, "the axes are uniform");
  registry.Add("Bitcast", ConvertWithLeadingAxes);
}

}  // namespace hoist
