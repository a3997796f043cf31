// Images and sequences of their own height and width.

#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/rewrite/reductions.h"

namespace hoist {
namespace {

// For each place of the result along one axis, where it lies in the image. This
// rounds as the kernels do. Grappler would turn a RealDiv into a product.
Value Coordinates(Lifting& c, Value from, Value to, bool is_nearest) {
  const auto real = [&](Value x) { return c.Cast(x, DType::kFloat); };
  Value scale = c.Op("DivNoNan", {real(from), real(to)});
  if (c.Attr<bool>("align_corners")) {
    scale = c.Select(
        c.Op("Greater", {to, 1}),
        c.Op("DivNoNan", {real(c.Sub(from, 1)), real(c.Sub(to, 1))}), scale);
  }
  scale = Column(c, c.batch().ForEachRow(scale));
  const Value places = real(c.Range(0, Longest(c, to)));
  if (!c.Attr<bool>("half_pixel_centers")) return c.Mul(places, scale);
  const Value centres = c.Mul(c.Add(places, 0.5), scale);
  return is_nearest ? centres : c.Sub(centres, 0.5);
}

Padded ResizeAlong(Lifting& c, const Padded& x, int axis, Value to) {
  const bool is_nearest = c.op() == "ResizeNearestNeighbor";
  Value from = x.Size(c, axis);
  from = CheckedAll(c, from, c.Op("Greater", {c.Op("Minimum", {from, to}), 0}),
                    "An image is empty.");
  const Value at = Coordinates(c, from, to, is_nearest);
  const auto pixels = [&](Value place) {
    const Value index = c.Op(
        "Minimum", {c.Cast(place, DType::kInt32), Column(c, c.Sub(from, 1))});
    return x.Rearranged(c.batch(), axis, to, [&](Value) { return index; });
  };
  const Value below = c.Op("Floor", {at});
  const Value share = c.Sub(at, below);
  if (is_nearest) {
    if (!c.Attr<bool>("align_corners")) return pixels(below);
    return pixels(c.Add(
        below, c.Cast(c.Op("GreaterEqual", {share, 0.5}), DType::kFloat)));
  }
  const Padded low = pixels(below);
  const Value first = c.Cast(low.value(), DType::kFloat);
  const Value second =
      c.Cast(pixels(c.Op("Ceil", {at})).value(), DType::kFloat);
  const Value weight = low.Along(c, share, axis);
  const Value mixed = c.Add(first, c.Mul(c.Sub(second, first), weight));
  if (!IsFloating(c.InputType(0).dtype)) return low.WithValue(mixed);
  // The kernel copies an image that keeps its size, with its infinities.
  const auto keeps = [&](int side) {
    return c.Op("Equal", {SizeAlong(c, 0, side + 1), SizeIn(c, 1, side)});
  };
  const Value is_copy =
      c.batch().ForEachRow(c.Op("LogicalAnd", {keeps(0), keeps(1)}));
  return low.WithValue(c.Op("Select", {is_copy, first, mixed}));
}

absl::Status ConvertResize(Lifting& c) {
  if (c.InputRank(0) != 4) return c.Decline(kRankOfIrregular);
  Padded x = c.PaddedInput(0);
  for (int side = 0; side < 2; ++side)
    x = ResizeAlong(c, x, side + 1, SizeIn(c, 1, side));
  return c.ReturnLifted({x});
}

// A window that reaches past the end of its row reads what the op would have
// put there itself.
absl::Status ConvertWindows(Lifting& c) {
  const bool is_pool = c.op().ends_with("Pool");
  const auto padding = c.Attr<std::string>("padding");
  const auto strides = c.Attr<std::vector<int64_t>>("strides");
  const auto taps = c.Attr<std::vector<int64_t>>("ksize");
  std::vector<int64_t> dilations = c.Attr<std::vector<int64_t>>("dilations");
  dilations.resize(4, 1);
  if (c.Attr<std::string>("data_format") != "NHWC" || strides.size() != 4 ||
      (is_pool && taps.size() != 4) || !c.IsPadded(0) ||
      c.PaddedInput(0).Varies(3))
    return c.Decline(
        "its channels differ in number between rows, or are not last");
  const DType dtype = c.InputType(0).dtype;
  Padded x = FillInput(
      c, 0, c.op() == "MaxPool" ? Lowest(c, dtype) : c.Constant(0, dtype));
  for (const int axis : x.varying_axes()) {
    if (axis == 0 ||
        (padding == "SAME" && strides[axis] == 1 && c.op() != "AvgPool"))
      continue;
    if (padding != "VALID" || strides[axis] < 1)
      return c.Decline("where its windows lie depends on the size of a row");
    const Value width =
        is_pool ? c.Constant(taps[axis]) : SizeAlong(c, 1, axis - 1);
    const Value beyond_first = c.Mul(c.Sub(width, 1), dilations[axis]);
    const Value starts =
        c.Op("Maximum", {c.Sub(x.lengths(axis), beyond_first), 0});
    x = x.WithSize(axis, c.Op("FloorDiv", {c.Add(starts, strides[axis] - 1),
                                           strides[axis]}));
  }
  return ConvertDense(c, x);
}

// For an op that works on each pixel by itself.
absl::Status ConvertColors(Lifting& c) {
  if (!c.IsPadded(0) || c.PaddedInput(0).Varies(RankOfInput(c, 0) - 1))
    return c.Decline("its number of channels differs between rows");
  return ConvertDense(c, FillInput(c, 0, 1));
}

}  // namespace

void RegisterPaddedImages(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  converters.AddSource(padded, {"ResizeBilinear", "ResizeNearestNeighbor"},
                       ConvertResize);
  padded.Add({"AvgPool", "Conv2D", "DepthwiseConv2dNative", "MaxPool"},
             ConvertWindows);
  padded.Add({"AdjustHue", "AdjustSaturation", "HSVToRGB", "RGBToHSV"},
             ConvertColors);
}

}  // namespace hoist
