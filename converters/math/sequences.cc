#include "hoist/converters/math/families.h"

namespace hoist {
namespace {

absl::Status ConvertLinSpace(Conversion& c) {
  const Value start = c.ExpandDims(c.Input(0), -1);
  const Value stop = c.ExpandDims(c.Input(1), -1);
  const Value num = c.Uniform(2);
  const Value count = c.Checked(num, c.Op("GreaterEqual", {num, 1}),
                                "LinSpace needs a positive `num`.");
  const Value last = c.Sub(count, 1);
  const Value index = c.Range(0, count);
  const Value step = c.Op(
      "RealDiv",
      {c.Sub(stop, start), c.Cast(c.Op("Maximum", {last, 1}), start.dtype())});
  Value points = c.Add(start, c.Mul(step, c.Cast(index, start.dtype())));
  // The ends are exact, whatever the step is.
  points = c.Select(c.Op("Equal", {index, last}), stop, points);
  points = c.Select(c.Op("Equal", {index, 0}), start, points);
  // TensorFlow passes no gradient through LinSpace.
  return c.Return(c.Op("StopGradient", {points}));
}

}  // namespace

void RegisterSequences(LiftingRegistry& registry) {
  registry.Add("LinSpace", ConvertLinSpace, "`num` is uniform");
}

}  // namespace hoist
