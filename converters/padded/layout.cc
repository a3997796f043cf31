// Ops that tell the shape of a padded tensor, or leave its items in order.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hoist/converters/common/lengths.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ops/shape_rules/rules.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// For an op that only moves the axis that differs. Inference tells where to.
absl::Status ConvertKeepingAxis(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  const Dim size = c.InputType(0).shape.dim(x.axis());
  const Dims& dims = c.OutputType(0).shape.dims();
  const bool squeezes_all =
      c.op() == "Squeeze" &&
      c.Attr<std::vector<int64_t>>("squeeze_dims").empty();
  if (!c.IsPadded(0) || !size.is_symbol() ||
      std::ranges::count(dims, size) != 1 || squeezes_all)
    return c.Decline(
        "it works along the axis that differs in size between rows");
  SetDense(c, 0, x.value());
  return ConvertDense(
      c, x.lengths(),
      static_cast<int>(std::ranges::find(dims, size) - dims.begin()));
}

absl::Status ConvertBiasAdd(Lifting& c) {
  const int channels =
      c.Attr<std::string>("data_format") == "NCHW" ? 1 : c.InputRank(0) - 1;
  if (c.PaddedInput(0).axis() == channels)
    return c.Decline("its number of channels differs between rows");
  return ConvertKeepingAxis(c);
}

absl::Status ConvertPack(Lifting& c) {
  const int axis = c.PaddedInput(FirstPaddedInput(c)).axis();
  const std::optional<int> added =
      c.OutputType(0).shape.Axis(c.Attr<int64_t>("axis"));
  if (!added) return c.Decline("the rank of its result is not known");
  std::vector<Padded> parts(c.num_inputs());
  std::vector<Padded*> all(c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i)
    all[i] = &(parts[i] = PaddedAlong(c, i, axis));
  Padded::Agree(c, all);
  for (int i = 0; i < c.num_inputs(); ++i) SetDense(c, i, parts[i].value());
  return ConvertDense(c, parts[0].lengths(), axis + (*added <= axis ? 1 : 0));
}

// The axes in front of the one that differs must hold as many blocks as before.
absl::Status ConvertReshape(Lifting& c) {
  // Rows that all fill one shape have the same length after all.
  if (c.IsPadded(0) && c.OutputType(0).shape.NumElements().value() > 0) {
    SetDense(c, 0, c.PaddedInput(0).Unpad(c));
    c.RequireRows();
    return ConvertDense(c);
  }
  const int axis = VaryingAxis(c);
  const Dims& from = c.InputType(0).shape.dims();
  const Dims& to = c.OutputType(0).shape.dims();
  if (!c.IsPadded(0) || from.empty() ||
      DivideProducts(Subrange(from, 0, c.PaddedInput(0).axis()),
                     Subrange(to, 0, axis)) != 1) {
    return c.Decline("it would mix items with padding");
  }
  if (Shape(Subrange(to, axis + 1)).NumElements().value() <= 0)
    return c.Decline("its items may be empty");
  const Padded x = c.PaddedInput(0).Trimmed(c);
  const Value outer = c.sizes().ShapeVector(c, Shape(Subrange(to, 0, axis)));
  const Value inner = c.sizes().ShapeVector(c, Shape(Subrange(to, axis + 1)));
  const auto convert = [&](Value length) {
    const Value elements =
        c.Mul(length, c.Product(c.DimsOf(x.value(), x.axis() + 2)));
    return c.Op("FloorDiv", {elements, c.Product(inner)});
  };
  const Value shape =
      c.Vector({c.rows(), outer, convert(x.Capacity(c)), inner});
  return c.ReturnLifted(
      {Padded{c.Reshape(x.value(), shape), convert(x.lengths()), axis}});
}

// A list whose length differs by row is held in just this way.
absl::Status ConvertListFromTensor(Lifting& c) {
  return c.ReturnLifted({PaddedAlong(c, 0, 0)});
}

}  // namespace

void RegisterPaddedLayout(LiftingRegistry& padded) {
  padded.Add("Shape", ConvertOwnShape);
  padded.Add("Size", ConvertOwnSize);
  padded.Add({"ExpandDims", "OneHot", "Squeeze", "Transpose", "Unpack"},
             ConvertKeepingAxis);
  padded.Add("BiasAdd", ConvertBiasAdd);
  padded.Add("Pack", ConvertPack);
  padded.Add("Reshape", ConvertReshape);
  padded.Add("TensorListFromTensor", ConvertListFromTensor);
}

}  // namespace hoist
