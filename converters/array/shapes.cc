// All rows have one shape, so what depends only on shapes is uniform.

#include <vector>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"

namespace hoist {
namespace {

Value RowShapeAsOutput(Conversion& c, int input) {
  const Value shape =
      c.Op("Shape", {c.Input(input)}, {{"out_type", c.OutputType(0).dtype}});
  return c.IsBatched(input) ? c.Subvector(shape, 1) : shape;
}

absl::Status ConvertShape(Conversion& c) {
  std::vector<Value> shapes(c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i) shapes[i] = RowShapeAsOutput(c, i);
  return c.ReturnUniform(shapes);
}

absl::Status ConvertSize(Conversion& c) {
  return c.ReturnUniform(c.Product(RowShapeAsOutput(c, 0)));
}

absl::Status ConvertRank(Conversion& c) {
  return c.ReturnUniform(c.RowRank(0));
}

absl::Status ConvertZerosLike(Conversion& c) {
  return c.ReturnUniform(c.Zeros(c.RowShape(0), c.InputType(0).dtype));
}

absl::Status ConvertOnesLike(Conversion& c) {
  return c.ReturnUniform(
      c.Op("Fill", {c.RowShape(0), c.Constant(1, c.InputType(0).dtype)}));
}

}  // namespace

void RegisterShapes(LiftingRegistry& registry) {
  registry.Add({"Shape", "ShapeN"}, ConvertShape);
  registry.Add("Size", ConvertSize);
  registry.Add("Rank", ConvertRank);
  registry.Add("ZerosLike", ConvertZerosLike);
  registry.Add("OnesLike", ConvertOnesLike);
}

}  // namespace hoist
