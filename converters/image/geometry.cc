#include "hoist/converters/common/folding.h"
#include "hoist/converters/image/families.h"

namespace hoist {
namespace {

// The box indices in `input`, once rows of `images` images each are folded.
// One that is out of range for its own row becomes -1, which kernels reject.
Value FoldedBoxIndices(Conversion& c, int input, Value images) {
  const Value indices = c.Input(input);
  const Value inside = c.Op("LogicalAnd", {c.Op("GreaterEqual", {indices, 0}),
                                           c.Op("Less", {indices, images})});
  const Value starts = c.ExpandDims(c.Mul(c.Range(0, c.rows()), images), 1);
  return c.Reshape(c.Select(inside, c.Add(indices, starts), -1), {-1});
}

// The inputs image, boxes and box_ind, which start at `image`. Boxes of all
// rows can refer to uniform images as they are.
Operands ImagesAndBoxes(Conversion& c, int image) {
  if (!c.IsBatched(image))
    return {c.Uniform(image), Folded(c, image + 1), Folded(c, image + 2)};
  return {Folded(c, image), Folded(c, image + 1),
          FoldedBoxIndices(c, image + 2, c.Element(c.RowShape(image), 0))};
}

absl::Status ConvertCrop(Conversion& c) {
  Operands inputs = ImagesAndBoxes(c, 0);
  inputs.emplace_back(c.Uniform(3));
  return c.Return(Unfolded(c, c.Reuse(inputs), 1));
}

absl::Status ConvertCropGradBoxes(Conversion& c) {
  Operands inputs = ImagesAndBoxes(c, 1);
  inputs.insert(inputs.begin(), Folded(c, 0));
  return c.Return(Unfolded(c, c.Reuse(inputs), 0));
}

absl::Status ConvertCropGradImage(Conversion& c) {
  const Value sizes = c.Uniform(3);
  const Value gradient = c.Reuse({Folded(c, 0), Folded(c, 1),
                                  FoldedBoxIndices(c, 2, c.Element(sizes, 0)),
                                  FoldedSizes(c, sizes)});
  return c.Return(c.Reshape(gradient, c.Vector({c.rows(), sizes})));
}

// The op takes one transform for all images, or one for each.
absl::Status ConvertProjectiveTransform(Conversion& c) {
  constexpr int kCoefficients = 8;
  Value transforms = c.Input(1);
  if (c.IsBatched(1) || c.InputType(1).shape.dim(0) != 1) {
    const Value shape =
        c.Vector({c.rows(), c.Element(c.RowShape(0), 0), kCoefficients});
    transforms = FoldRows(c, c.BroadcastTo(transforms, shape));
  }
  Operands inputs = {Folded(c, 0), transforms};
  for (int i = 2; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  return c.Return(Unfolded(c, c.Reuse(inputs), 0));
}

}  // namespace

void RegisterGeometry(LiftingRegistry& registry) {
  registry.Add({"ResizeArea", "ResizeBicubic", "ResizeBilinear",
                "ResizeNearestNeighbor", "ResizeNearestNeighborGrad"},
               WithRowsFoldedOn(1), "`size` is uniform");
  registry.Add({"ResizeBicubicGrad", "ResizeBilinearGrad"},
               WithRowsFoldedOn(2));
  registry.Add("ScaleAndTranslate", WithRowsFoldedOn(1),
               "only `images` differs between rows");
  registry.Add("ScaleAndTranslateGrad", WithRowsFoldedOn(2),
               "`scale` and `translation` are uniform");
  registry.Add("CropAndResize", ConvertCrop, "`crop_size` is uniform");
  registry.Add("CropAndResizeGradBoxes", ConvertCropGradBoxes);
  registry.Add("CropAndResizeGradImage", ConvertCropGradImage,
               "`image_size` is uniform");
  registry.Add("ImageProjectiveTransformV2", ConvertProjectiveTransform,
               "`output_shape` is uniform");
  registry.Add("ImageProjectiveTransformV3", ConvertProjectiveTransform,
               "`output_shape` and `fill_value` are uniform");
  registry.Add({"ExtractImagePatches", "ExtractVolumePatches"},
               WithRowsFoldedOn(1));
  registry.Add("DrawBoundingBoxes", WithRowsFoldedOn(2));
  registry.Add("DrawBoundingBoxesV2", WithRowsFoldedOn(2),
               "`colors` is uniform");
}

}  // namespace hoist
