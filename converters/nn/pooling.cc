// No kernel pools across images, so rows are always just more of them.

#include "hoist/converters/common/folding.h"
#include "hoist/converters/nn/families.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

absl::Status ConvertAvgPoolGrad(Conversion& c) {
  if (c.op() == "FractionalAvgPoolGrad") c.RequireRows();
  Operands inputs = {FoldedSizes(c, c.Uniform(0)), Folded(c, 1)};
  for (int i = 2; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  return c.Return(Unfolded(c, c.Reuse(inputs), 1));
}

Value ImageSize(Conversion& c, DType dtype) {
  return c.Cast(c.Product(c.Subvector(c.RowShape(0), 1)), dtype);
}

// [n, 1, 1, 1]: where each image starts in a row of the first input.
Value ImageStarts(Conversion& c, DType dtype) {
  const Value images = c.Cast(c.Range(0, c.Element(c.RowShape(0), 0)), dtype);
  return c.Reshape(c.Mul(images, ImageSize(c, dtype)), {-1, 1, 1, 1});
}

absl::Status ConvertMaxPool3DGradGrad(Conversion& c) {
  c.RequireRows();
  return WithRowsFoldedOn(3)(c);
}

absl::Status ConvertMaxPoolWithArgmax(Conversion& c) {
  c.RequireRows();
  const Value pool =
      c.Reuse({Folded(c, 0)}, {{"include_batch_in_index", false}});
  Value argmax = Unfolded(c, pool.output(1), 0);
  if (c.Attr<bool>("include_batch_in_index"))
    argmax = c.Add(argmax, ImageStarts(c, argmax.dtype()));
  return c.Return({Unfolded(c, pool, 0), argmax});
}

absl::Status ConvertMaxPoolGradWithArgmax(Conversion& c) {
  Value argmax = c.Batched(2);
  if (c.Attr<bool>("include_batch_in_index"))
    argmax = c.Sub(argmax, ImageStarts(c, argmax.dtype()));
  // The kernel would follow a stray index into another row.
  const Value inside = c.Op(
      "LogicalAnd", {c.Op("GreaterEqual", {argmax, 0}),
                     c.Op("Less", {argmax, ImageSize(c, argmax.dtype())})});
  argmax = c.Checked(argmax, c.Op("All", {c.Reshape(inside, {-1}), 0}),
                     "An argmax lies outside its image.");
  const Value gradient =
      c.Reuse({Folded(c, 0), Folded(c, 1), FoldRows(c, argmax)},
              {{"include_batch_in_index", false}});
  return c.Return(Unfolded(c, gradient, 0));
}

absl::Status ConvertFractionalPool(Lifting& c) {
  // Without a seed, even `deterministic` regions are drawn for each kernel.
  if (!EffectsOf(c.module(), c.node()).is_pure())
    return c.Decline("it draws its regions afresh");
  if (c.op() == "FractionalAvgPool" && c.origin() == LoopKind::kWhile &&
      !RowCount(c.rows()).known())
    return c.Decline("its gradient needs to know the number of rows");
  c.RequireRows();
  const Value pool = c.Reuse({Folded(c, 0)});
  return ReturnFirstBatched(c, {Unfolded(c, pool, 0)}, pool);
}

}  // namespace

void RegisterPooling(LiftingRegistry& registry) {
  registry.Add({"AvgPool", "AvgPool3D", "MaxPool", "MaxPool3D"},
               WithRowsFoldedOn(1));
  registry.Add({"AvgPoolGrad", "AvgPool3DGrad"}, ConvertAvgPoolGrad,
               "`orig_input_shape` is uniform");
  registry.Add({"MaxPoolGrad", "MaxPoolGradGrad", "MaxPool3DGrad"},
               WithRowsFoldedOn(3));
  registry.Add("MaxPool3DGradGrad", ConvertMaxPool3DGradGrad);
  registry.Add("MaxPoolV2", WithRowsFoldedOn(1),
               "`ksize` and `strides` are uniform");
  registry.Add({"MaxPoolGradV2", "MaxPoolGradGradV2"}, WithRowsFoldedOn(3),
               "`ksize` and `strides` are uniform");
  registry.Add("MaxPoolWithArgmax", ConvertMaxPoolWithArgmax);
  registry.Add("MaxPoolGradWithArgmax", ConvertMaxPoolGradWithArgmax);
  registry.Add({"FractionalAvgPool", "FractionalMaxPool"},
               ConvertFractionalPool, "`deterministic` and a seed are set");
  registry.Add("FractionalAvgPoolGrad", ConvertAvgPoolGrad,
               "only `out_backprop` differs between rows");
  registry.Add("FractionalMaxPoolGrad", WithRowsFoldedOn(3),
               "the pooling sequences are uniform");
}

}  // namespace hoist
