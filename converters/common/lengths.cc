#include "hoist/converters/common/lengths.h"

#include <vector>

#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// For each axis of the input, its size in each row.
std::vector<Value> OwnSizes(Lifting& c) {
  const Lifted& x = c.input(0);
  const Shape& shape = c.InputType(0).shape;
  if (!shape.has_rank())
    return {
        c.Fail(absl::UnimplementedError("the rank of its input is not known"))};
  std::vector<Value> sizes(shape.rank());
  for (int axis = 0; axis < sizes.size(); ++axis) {
    sizes[axis] = c.Cast(axis == x.varying_axis()
                             ? x.lengths()
                             : c.Tile(c.sizes().Size(c, shape.dim(axis))),
                         c.OutputType(0).dtype);
  }
  return sizes;
}

}  // namespace

Value BroadcastLength(Builder& b, absl::Span<const Value> lengths) {
  Value common = lengths[0];
  for (const Value own : lengths.subspan(1)) {
    const Value is_one = b.Op("Equal", {own, 1});
    common = b.Select(b.Op("Equal", {common, 1}), own, common);
    common = CheckedAll(
        b, common, b.Op("LogicalOr", {is_one, b.Op("Equal", {own, common})}),
        "The operands of an op do not broadcast.");
  }
  return common;
}

bool IgnoresUnequalShapes(const Conversion& c) {
  return c.attrs().Find("incompatible_shape_error") != nullptr &&
         !c.Attr<bool>("incompatible_shape_error");
}

absl::Status ConvertOwnShape(Lifting& c) {
  return c.Return(c.Op("Pack", OwnSizes(c), {{"axis", 1}}));
}

absl::Status ConvertOwnSize(Lifting& c) {
  Value size;
  for (const Value factor : OwnSizes(c))
    size = size ? c.Mul(size, factor) : factor;
  return c.Return(size);
}

}  // namespace hoist
