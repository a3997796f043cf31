// The ops that adjust colors take one scalar for all images, so with a scalar
// for each row they are spelled out. None of them has a gradient.

#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/converters/image/families.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// The node's scalar for each row, made to broadcast against `like`.
Value Amounts(Conversion& c, Value like) {
  return RaiseRank(c, c.Batched(1), c.RankOf(like));
}

Value Clamp(Builder& b, Value x, const Operand& high) {
  return b.Op("Maximum", {b.Op("Minimum", {x, high}), 0});
}

// The red, green and blue planes of images, and their extremes at each pixel.
struct Planes {
  Value red, green, blue;
  Value high, low, chroma;
};

Planes SplitColors(Builder& b, Value images) {
  const Value red = b.Op("Unpack", {images}, {{"num", 3}, {"axis", -1}});
  const Value green = red.output(1);
  const Value blue = red.output(2);
  const Value high = b.Op("Maximum", {red, b.Op("Maximum", {green, blue})});
  const Value low = b.Op("Minimum", {red, b.Op("Minimum", {green, blue})});
  return {red, green, blue, high, low, b.Sub(high, low)};
}

// In turns from red, give or take whole ones.
Value HueOf(Builder& b, const Planes& p) {
  const auto where_highest = [&](Value plane, const Operand& then,
                                 const Operand& otherwise) {
    return b.Select(b.Op("Equal", {plane, p.high}), then, otherwise);
  };
  const Value near_red = b.Sub(p.green, p.blue);
  const Value near_green = b.Add(b.Sub(p.blue, p.red), b.Mul(p.chroma, 2));
  const Value near_blue = b.Sub(b.Sub(p.red, p.green), b.Mul(p.chroma, 2));
  const Value sixths = where_highest(
      p.red, near_red, where_highest(p.green, near_green, near_blue));
  return b.Op("DivNoNan", {sixths, b.Mul(p.chroma, 6)});
}

Value ShiftHue(Conversion& c) {
  const Planes p = SplitColors(c, c.Batched(0));
  const Value hue = c.Add(HueOf(c, p), Amounts(c, p.red));
  std::vector<Value> planes;
  // A primary is full within a sixth of a turn of its own hue, and gone at two.
  for (const double primary : {0.0, 1.0 / 3, 2.0 / 3}) {
    const Value turns = primary == 0 ? hue : c.Sub(hue, primary);
    const Value distance = c.Op("Abs", {c.Sub(turns, c.Op("Rint", {turns}))});
    const Value share = Clamp(c, c.Sub(2, c.Mul(distance, 6)), 1);
    planes.push_back(c.Add(p.low, c.Mul(share, p.chroma)));
  }
  return c.Op("Pack", planes, {{"axis", -1}});
}

// At a fixed hue and value, each plane's distance from the highest is
// proportional to the chroma, which can grow until the lowest is zero.
Value ScaleSaturation(Conversion& c) {
  const Planes p = SplitColors(c, c.Batched(0));
  const Value chroma = Clamp(c, c.Mul(p.chroma, Amounts(c, p.red)), p.high);
  const Value ratio = c.Op("DivNoNan", {chroma, p.chroma});
  std::vector<Value> planes;
  for (const Value plane : {p.red, p.green, p.blue})
    planes.push_back(c.Sub(p.high, c.Mul(c.Sub(p.high, plane), ratio)));
  return c.Op("Pack", planes, {{"axis", -1}});
}

Value ScaleContrast(Conversion& c) {
  const Value images = c.Batched(0);
  // No contrast leaves the means, without a reduction and two broadcasts over
  // a short last axis. Those are faster only if choose_ops can widen it.
  const Shape& shape = c.InputType(0).shape;
  const bool widens =
      images.dtype() == DType::kFloat && shape.IsFullyKnown() &&
      c.module().costs().CellsInRun((shape.dim(-3) * shape.dim(-2)).value(),
                                    shape.dim(-1).value()) > 1;
  const Value means =
      widens ? c.Op("Mean", {images, {-3, -2}}, {{"keep_dims", true}})
             : c.Reuse({images, 0.0});
  return c.Add(c.Mul(c.Sub(images, means), Amounts(c, images)), means);
}

Converter Adjustment(Value (*with_own_amounts)(Conversion&)) {
  return [with_own_amounts](Conversion& c) {
    if (c.InputRank(0) >= 0 && c.InputRank(0) < 3)
      return c.Decline("its input is not an image");
    if (!c.IsBatched(1)) return c.ReuseOp({c.Batched(0), c.Uniform(1)});
    if (c.InputRank(1) > 0) return c.Decline("its amount is not a scalar");
    return c.Return(with_own_amounts(c));
  };
}

absl::Status ConvertColorSpace(Conversion& c) {
  if (c.InputRank(0) == 0) return c.Decline("its input is a scalar");
  return ConvertWithLeadingAxes(c);
}

}  // namespace

void RegisterColors(LiftingRegistry& registry) {
  registry.Add("AdjustContrastv2", Adjustment(ScaleContrast));
  registry.Add("AdjustHue", Adjustment(ShiftHue));
  registry.Add("AdjustSaturation", Adjustment(ScaleSaturation));
  registry.Add({"HSVToRGB", "RGBToHSV"}, ConvertColorSpace);
}

}  // namespace hoist
