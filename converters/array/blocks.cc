// Ops that move blocks of an image between its axes.

#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"

namespace hoist {
namespace {

absl::Status ConvertDepthBlocks(Conversion& c) {
  const Value images = c.Batched(0);
  return c.Return(UnfoldRows(c, c.Reuse({FoldRows(c, images)}), images));
}

// The number of positions in a block.
Value BlockArea(Conversion& c) {
  if (c.op().ends_with("ND"))
    return c.Cast(c.Product(c.Uniform(1)), DType::kInt32);
  const Value side = c.Constant(c.Attr<int64_t>("block_size"), DType::kInt32);
  return c.Mul(side, side);
}

Value ReuseOn(Conversion& c, Value images) {
  Operands inputs = {images};
  for (int i = 1; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  return c.Reuse(inputs);
}

// These ops order their batch by position in the block first, and by image
// second. So the positions and the rows have to change places.

absl::Status ConvertSpaceToBatch(Conversion& c) {
  const Value area = BlockArea(c);
  const Value images = c.DimOf(c.Batched(0), 1);
  const Value blocks = ReuseOn(c, FoldRows(c, c.Batched(0)));
  const Value image_shape = c.DimsOf(blocks, 1);
  const Value by_position =
      c.Reshape(blocks, c.Vector({area, c.rows(), images, image_shape}));
  return c.Return(
      c.Reshape(MoveToFront(c, by_position, 1),
                c.Vector({c.rows(), c.Mul(area, images), image_shape})));
}

absl::Status ConvertBatchToSpace(Conversion& c) {
  const Value area = BlockArea(c);
  const Value count = c.DimOf(c.Batched(0), 1);
  const Value images = c.Op("FloorDiv", {count, area});
  const Value image_shape = c.DimsOf(c.Batched(0), 2);
  const Value by_row =
      c.Reshape(c.Batched(0), c.Vector({c.rows(), area, images, image_shape}));
  const Value joined =
      ReuseOn(c, c.Reshape(MoveToFront(c, by_row, 1),
                           c.Vector({c.Mul(c.rows(), count), image_shape})));
  return c.Return(
      c.Reshape(joined, c.Vector({c.rows(), images, c.DimsOf(joined, 1)})));
}

}  // namespace

void RegisterBlocks(LiftingRegistry& registry) {
  registry.Add({"DepthToSpace", "SpaceToDepth"}, ConvertDepthBlocks);
  registry.Add({"SpaceToBatch", "SpaceToBatchND"}, ConvertSpaceToBatch,
               "the block shape and paddings are uniform");
  registry.Add({"BatchToSpace", "BatchToSpaceND"}, ConvertBatchToSpace,
               "the block shape and crops are uniform");
}

}  // namespace hoist
