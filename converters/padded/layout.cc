// Ops that tell the shape of a padded tensor, or leave its items in order.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/shape_rules/rules.h"

namespace hoist {
namespace {

// For each axis of the input, its size in each row.
std::vector<Value> Sizes(Conversion& c) {
  const Lifted& x = c.state().inputs[0];
  if (c.InputRank(0) < 0)
    return {
        c.Fail(absl::UnimplementedError("the rank of its input is not known"))};
  std::vector<Value> sizes(c.InputRank(0));
  for (int axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] =
        c.Cast(axis == x.axis ? x.lengths : c.Tile(c.DimOf(x.value, axis + 1)),
               c.OutputType(0).dtype);
  return sizes;
}

absl::Status ConvertShape(Conversion& c) {
  return c.Return(c.Op("Pack", Sizes(c), {{"axis", 1}}));
}

absl::Status ConvertSize(Conversion& c) {
  Value size;
  for (const Value factor : Sizes(c))
    size = size ? c.Mul(size, factor) : factor;
  return c.Return(size);
}

// For an op that only moves the axis that differs. Inference tells where to.
absl::Status ConvertKeepingAxis(Conversion& c) {
  const Lifted x = c.state().inputs[0];
  const Dim size = c.InputType(0).shape.dim(x.axis);
  const Dims& dims = c.OutputType(0).shape.dims();
  const bool squeezes_all =
      c.op() == "Squeeze" &&
      c.Attr<std::vector<int64_t>>("squeeze_dims").empty();
  if (!IsPadded(c, 0) || !size.is_symbol() ||
      std::ranges::count(dims, size) != 1 || squeezes_all)
    return c.Decline(
        "it works along the axis that differs in size between rows");
  SetDense(c, 0, x.value);
  return ConvertDense(
      c, x.lengths,
      static_cast<int>(std::ranges::find(dims, size) - dims.begin()));
}

absl::Status ConvertBiasAdd(Conversion& c) {
  const int channels =
      c.Attr<std::string>("data_format") == "NCHW" ? 1 : c.InputRank(0) - 1;
  if (c.state().inputs[0].axis == channels)
    return c.Decline("its number of channels differs between rows");
  return ConvertKeepingAxis(c);
}

absl::Status ConvertPack(Conversion& c) {
  const int axis =
      std::ranges::find(c.state().inputs, Form::kPadded, &Lifted::form)->axis;
  const std::optional<int> added =
      c.OutputType(0).shape.Axis(c.Attr<int64_t>("axis"));
  if (!added) return c.Decline("the rank of its result is not known");
  std::vector<Lifted> parts(c.num_inputs());
  std::vector<Lifted*> all(c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i)
    all[i] = &(parts[i] = PaddedAlong(c, i, axis));
  Agree(c, all);
  for (int i = 0; i < c.num_inputs(); ++i) SetDense(c, i, parts[i].value);
  return ConvertDense(c, parts[0].lengths, axis + (*added <= axis ? 1 : 0));
}

// The axes in front of the one that differs must hold as many blocks as before.
absl::Status ConvertReshape(Conversion& c) {
  // Rows that all fill one shape have the same length after all.
  if (IsPadded(c, 0) && c.OutputType(0).shape.NumElements().value() > 0) {
    SetDense(c, 0, BatchOf(c).Unpad(c.state().inputs[0]));
    c.RequireRows();
    return ConvertDense(c);
  }
  const int axis = VaryingAxis(c);
  const Dims& from = c.InputType(0).shape.dims();
  const Dims& to = c.OutputType(0).shape.dims();
  if (!IsPadded(c, 0) || from.empty() ||
      DivideProducts(Subrange(from, 0, c.state().inputs[0].axis),
                     Subrange(to, 0, axis)) != 1) {
    return c.Decline("it would mix items with padding");
  }
  if (Shape(Subrange(to, axis + 1)).NumElements().value() <= 0)
    return c.Decline("its items may be empty");
  const Lifted x = Trim(c, c.state().inputs[0]);
  const Value outer =
      c.state().sizes.ShapeVector(c, Shape(Subrange(to, 0, axis)));
  const Value inner =
      c.state().sizes.ShapeVector(c, Shape(Subrange(to, axis + 1)));
  const auto convert = [&](Value length) {
    const Value elements =
        c.Mul(length, c.Product(c.DimsOf(x.value, x.axis + 2)));
    return c.Op("FloorDiv", {elements, c.Product(inner)});
  };
  const Value shape =
      c.Vector({c.rows(), outer, convert(c.DimOf(x.value, x.axis + 1)), inner});
  return ReturnLifted(c, {{Form::kPadded, c.Reshape(x.value, shape),
                           convert(x.lengths), axis}});
}

// A list whose length differs by row is held in just this way.
absl::Status ConvertListFromTensor(Conversion& c) {
  return ReturnLifted(c, {PaddedAlong(c, 0, 0)});
}

}  // namespace

void RegisterPaddedLayout(ConverterRegistry& padded) {
  padded.Add("Shape", ConvertShape);
  padded.Add("Size", ConvertSize);
  padded.Add({"ExpandDims", "OneHot", "Squeeze", "Transpose", "Unpack"},
             ConvertKeepingAxis);
  padded.Add("BiasAdd", ConvertBiasAdd);
  padded.Add("Pack", ConvertPack);
  padded.Add("Reshape", ConvertReshape);
  padded.Add("TensorListFromTensor", ConvertListFromTensor);
}

}  // namespace hoist
