#include "hoist/converters/array/families.h"
#include "hoist/converters/array/window.h"
#include "hoist/converters/common/rules.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Input 1, with no padding for the batch axis.
Value BatchedPaddings(Conversion& c) {
  const Value paddings = c.Uniform(1);
  return c.Op("ConcatV2", {c.Zeros({1, 2}, paddings.dtype()), paddings, 0});
}

// The constant of PadV2, ready to be broadcast against the result.
Value Background(Conversion& c) {
  // PadV2 passes no gradient to it.
  const Value constant = c.Op("StopGradient", {c.Input(2)});
  return c.IsBatched(2) ? RaiseRank(c, constant, c.Add(c.RowRank(0), 1))
                        : constant;
}

// Each row has its own paddings, but they add up to the same.
absl::Status PadToCommonShape(Lifting& c) {
  const Shape& result = c.OutputType(0).shape;
  if (!result.has_rank() || !c.sizes().Has(result))
    return c.Decline("the size of its result may differ between rows");
  const Value paddings =
      c.Reshape(c.Batched(1), c.Vector({c.rows(), 2 * result.rank()}));
  Window window(c, c.sizes().ShapeVector(c, result));
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (result.dim(axis).SameAs(c.InputType(0).shape.dim(axis))) continue;
    window.Narrow(axis, c.Gather(paddings, 2 * axis, 1),
                  c.Element(c.RowShape(0), axis));
  }
  return c.Return(c.op() == "Pad"
                      ? window.Put(c.Batched(0))
                      : window.PutOver(c.Batched(0), Background(c)));
}

absl::Status ConvertPad(Lifting& c) {
  if (c.IsBatched(1)) return PadToCommonShape(c);
  if (c.op() == "Pad") return c.ReuseOp({c.Batched(0), BatchedPaddings(c)});
  if (!c.IsBatched(2))
    return c.ReuseOp({c.Batched(0), BatchedPaddings(c), c.Uniform(2)});
  const Value inside =
      c.Op("Pad", {c.Op("Fill", {c.RowShape(0), c.Constant(1, DType::kBool)}),
                   c.Uniform(1)});
  const Value padded = c.Op(
      "Pad", {c.Input(0), c.IsBatched(0) ? BatchedPaddings(c) : c.Uniform(1)});
  return c.Return(c.Select(inside, padded, Background(c)));
}

absl::Status ConvertMirrorPad(Conversion& c) {
  // Five axes are common, and with one more there is no kernel.
  if (c.OutputType(0).shape.rank() < 0)
    return c.Decline("the rank of its input is not known");
  // To reflect, it needs each axis to be longer than its padding.
  c.RequireRows();
  return c.ReuseOp({c.Batched(0), BatchedPaddings(c)});
}

}  // namespace

void RegisterPadding(LiftingRegistry& registry) {
  registry.Add({"Pad", "PadV2"}, ConvertPad,
               "the paddings are uniform, or visibly add up to the same in all "
               "rows, as `[i, n - i]` do");
  registry.Add({"MirrorPad", "MirrorPadGrad"}, ConvertMirrorPad,
               "the paddings are uniform");
}

}  // namespace hoist
