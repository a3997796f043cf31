#include <algorithm>
#include <cstdint>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// `count` images with the channels of the first input, and the height and width
// that input `size` spells.
void SetResampled(ShapeContext& c, Dim count, int size) {
  c.Set(Dims{count, c.Element(size, 0), c.Element(size, 1), c.In(0).dim(3)});
}

void Resize(ShapeContext& c) { SetResampled(c, c.In(0).dim(0), 1); }

void ResizeGrad(ShapeContext& c) {
  c.Set(Dims{c.In(0).dim(0), c.In(1).dim(1), c.In(1).dim(2), c.In(0).dim(3)});
}

void CropAndResize(ShapeContext& c) {
  // Without any boxes, the kernel does not look at their shape.
  SetResampled(c, c.In(2).rank() == 1 ? c.In(2).dim(0) : c.In(1).dim(0), 3);
}

// Zero leaves the number of channels to the file.
Dim Channels(const ShapeContext& c) {
  const auto channels = c.Attr<int64_t>("channels");
  return channels > 0 ? Dim(channels) : Dim();
}

void Decode(ShapeContext& c) { c.Set(Dims{Dim(), Dim(), Channels(c)}); }

void DecodeAndCrop(ShapeContext& c) {
  c.Set(Dims{c.Element(1, 2), c.Element(1, 3), Channels(c)});
}

void DecodeImage(ShapeContext& c) {
  if (!c.Attr<bool>("expand_animations")) Decode(c);
}

void EncodePng(ShapeContext& c) {
  if (c.In(0).rank() >= 3) c.Set(Subrange(c.In(0).dims(), 0, -3));
}

void Suppression(ShapeContext& c) {
  c.SetAll(Shape::Vector(c.Attr<bool>("pad_to_max_output_size") ? c.Element(2)
                                                                : Dim()));
  if (c.num_outputs() > 1) c.Set(c.num_outputs() - 1, Shape::Scalar());
}

void CombinedSuppression(ShapeContext& c) {
  const Dim images = c.In(1).dim(0);
  const Dim of_classes = c.Element(2) * c.In(1).dim(2);
  Dim boxes = c.Element(3);
  if (c.Attr<bool>("pad_per_class"))
    boxes = boxes.known() && of_classes.known()
                ? std::min(boxes.value(), of_classes.value())
                : Dim();
  c.SetAll(Shape(Dims{images, boxes}));
  c.Set(0, Shape(Dims{images, boxes, 4}));
  c.Set(3, Shape::Vector(images));
}

}  // namespace

void AddImageRules(ShapeRules& rules) {
  rules.Add({"ExtractGlimpse", "ExtractGlimpseV2", "ResizeArea",
             "ResizeBicubic", "ResizeBilinear", "ResizeNearestNeighbor",
             "ResizeNearestNeighborGrad", "ScaleAndTranslate"},
            Resize);
  rules.Add(
      {"ResizeBicubicGrad", "ResizeBilinearGrad", "ScaleAndTranslateGrad"},
      ResizeGrad);
  rules.Add({"ImageProjectiveTransformV2", "ImageProjectiveTransformV3"},
            [](ShapeContext& c) { SetResampled(c, c.In(0).dim(0), 2); });
  rules.Add("CropAndResize", CropAndResize);
  rules.Add("CropAndResizeGradBoxes",
            [](ShapeContext& c) { c.Set(Dims{c.In(0).dim(0), 4}); });
  rules.Add("CropAndResizeGradImage", [](ShapeContext& c) {
    c.Set(Merge(Shape::OfRank(4), c.ShapeFrom(3)));
  });
  rules.Add({"DecodeBmp", "DecodeJpeg", "DecodePng"}, Decode);
  rules.Add("DecodeAndCropJpeg", DecodeAndCrop);
  rules.Add("DecodeGif",
            [](ShapeContext& c) { c.Set(Dims{Dim(), Dim(), Dim(), 3}); });
  rules.Add("DecodeImage", DecodeImage);
  rules.Add("ExtractJpegShape", [](ShapeContext& c) { c.Set(Dims{3}); });
  rules.Add({"NonMaxSuppression", "NonMaxSuppressionV2", "NonMaxSuppressionV3",
             "NonMaxSuppressionV4", "NonMaxSuppressionV5",
             "NonMaxSuppressionWithOverlaps"},
            Suppression);
  rules.Add("CombinedNonMaxSuppression", CombinedSuppression);
  rules.Add("EncodePng", EncodePng);
}

}  // namespace hoist
