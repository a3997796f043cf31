// Ops that tell or change the shape of a padded tensor, and keep its elements.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// For a result that has a new axis at `added`.
Padded WithNewAxis(const Padded& x, int added) {
  return Moved(x, [&](int axis) { return axis < added ? axis : axis + 1; });
}

absl::Status ConvertExpandDims(Lifting& c) {
  const int added = KnownAxis(c, c.OutputType(0).shape, c.InputType(1).Int());
  return ConvertDense(c, WithNewAxis(KeepPadding(c, 0), added));
}

absl::Status ConvertOneHot(Lifting& c) {
  const int added =
      KnownAxis(c, c.OutputType(0).shape, c.Attr<int64_t>("axis"));
  const Value depth = CheckedSize(c, SizeIn(c, 1));
  const Padded indices = c.PaddedInput(0);
  SetDense(c, 0, indices.value());
  c.SetInput(1, Uniform{Longest(c, depth)});
  return ConvertDense(c, WithNewAxis(indices, added).WithSize(added, depth));
}

absl::Status ConvertPack(Lifting& c) {
  const int added =
      KnownAxis(c, c.OutputType(0).shape, c.Attr<int64_t>("axis"));
  std::vector<Padded> parts = PaddedInputs(c, c.num_inputs());
  for (int axis = 0; axis + 1 < c.OutputType(0).shape.rank(); ++axis)
    AgreeAlong(c, parts, axis);
  for (int i = 0; i < parts.size(); ++i) SetDense(c, i, parts[i].value());
  return ConvertDense(c, WithNewAxis(parts[0], added));
}

// For Squeeze and Unpack, which fail unless all rows have one size there.
absl::Status ConvertDroppingAxes(Lifting& c) {
  std::vector<int64_t> axes = c.op() == "Squeeze"
                                  ? c.Attr<std::vector<int64_t>>("squeeze_dims")
                                  : std::vector{c.Attr<int64_t>("axis")};
  if (axes.empty())
    return c.Decline("the rank of its result may differ between rows");
  Padded x = c.PaddedInput(0);
  for (int64_t& axis : axes) {
    axis = KnownAxis(c, c.InputType(0).shape, axis);
    x = x.Unpadded(c, static_cast<int>(axis));
  }
  SetDense(c, 0, x.value());
  return ConvertDense(c, Moved(x, [&](int axis) {
                        return axis - static_cast<int>(std::ranges::count_if(
                                          axes, [&](int64_t dropped) {
                                            return dropped < axis;
                                          }));
                      }));
}

absl::Status ConvertTranspose(Lifting& c) {
  auto order = c.InputType(1).Ints();
  if (!order) return c.Decline("its permutation is not known");
  for (int64_t& axis : *order) axis = KnownAxis(c, c.InputType(0).shape, axis);
  return ConvertDense(c, Moved(KeepPadding(c, 0), [&](int axis) {
                        return static_cast<int>(
                            std::ranges::find(*order, axis) - order->begin());
                      }));
}

absl::Status ConvertBiasAdd(Lifting& c) {
  const int channels =
      c.Attr<std::string>("data_format") == "NCHW" ? 1 : RankOfInput(c, 0) - 1;
  const Padded x = KeepPadding(c, 0);
  if (x.Varies(channels))
    return c.Decline("its number of channels differs between rows");
  return ConvertDense(c, x);
}

absl::Status ConvertEnsureShape(Lifting& c) {
  const auto declared = c.Attr<Shape>("shape");
  Padded x = c.PaddedInput(0);
  for (const int axis : x.varying_axes()) {
    if (declared.dim(axis).known()) x = x.Unpadded(c, axis);
  }
  return c.ReturnLifted({x.WithValue(
      c.Reuse({x.value()}, {{"shape", declared.Batched(Dim())}}))});
}

// For each axis of a Reshape's result, the axis of the input that varies in the
// same way, or -1. Empty unless the axes between those only regroup.
std::vector<int> MatchAxes(const Lifting& c, const Padded& x) {
  const Dims& from = c.InputType(0).shape.dims();
  const Dims& to = c.OutputType(0).shape.dims();
  const std::vector<int> varying = x.varying_axes();
  std::vector<int> sources(to.size(), -1);
  int matched = 0;
  int start = 0;
  for (int axis = 0; axis <= to.size(); ++axis) {
    if (axis < to.size() && c.sizes().Has(to[axis])) continue;
    const bool is_end = axis == to.size();
    if (is_end != (matched == varying.size())) return {};
    const int source =
        is_end ? static_cast<int>(from.size()) : varying[matched];
    const int source_start = matched == 0 ? 0 : varying[matched - 1] + 1;
    if (DivideProducts(Subrange(from, source_start, source),
                       Subrange(to, start, axis)) != 1 ||
        (!is_end && !from[source].SameAs(to[axis])))
      return {};
    if (!is_end) sources[axis] = source;
    start = axis + 1;
    ++matched;
  }
  return sources;
}

absl::Status ConvertReshape(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  const Dims& to = c.OutputType(0).shape.dims();
  const int rank = RankOfInput(c, 0);
  if (const std::vector<int> sources = MatchAxes(c, x); !sources.empty()) {
    Operands shape = {c.rows()};
    Padded result = Regular();
    for (int axis = 0; axis < to.size(); ++axis) {
      shape.emplace_back(sources[axis] < 0 ? c.sizes().Size(c, to[axis])
                                           : x.Capacity(c, sources[axis]));
      if (sources[axis] >= 0)
        result = result.WithSize(axis, x.lengths(sources[axis]));
    }
    return c.ReturnLifted(
        {result.WithValue(c.Reshape(x.value(), c.Vector(shape)))});
  }

  // Otherwise the padding is taken out, and put in again where it now belongs.
  const std::vector<Value> sizes = ReshapedSizes(c);
  const std::vector<int> varying = x.varying_axes();
  const Value cells =
      x.Cells(c, varying.empty() ? std::min(rank, 1) : varying.back() + 1);
  auto axes = std::ssize(sizes);
  while (axes > 0 && sizes[axes - 1].rank() == 0) --axes;
  const Operands item(sizes.begin() + axes, sizes.end());
  if (axes == 0)
    return c.Return(c.Reshape(cells, c.Vector({c.rows(), c.Vector(item)})));
  Value count = sizes[0];
  for (int axis = 1; axis < axes; ++axis) count = c.Mul(count, sizes[axis]);
  const Value items =
      c.Reshape(cells, c.Vector({c.Op("Sum", {count, 0}), c.Vector(item)}));
  if (axes == 1)
    return c.ReturnLifted({Packed::OfLengths(c, count).WithValue(items)});
  return c.ReturnLifted({Padded::FromCells(
      c.batch(), items, absl::MakeConstSpan(sizes).first(axes))});
}

// A list whose length differs by row is held in just this way.
absl::Status ConvertListFromTensor(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  if (x.varying_axes() != std::vector{0})
    return c.Decline("its items differ in size between rows");
  return c.ReturnLifted({x});
}

}  // namespace

void RegisterPaddedLayout(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  padded.Add({"Shape", "ShapeN"}, ConvertOwnShape);
  padded.Add("Size", ConvertOwnSize);
  padded.Add("BiasAdd", ConvertBiasAdd);
  padded.Add("EnsureShape", ConvertEnsureShape);
  padded.Add("ExpandDims", ConvertExpandDims);
  padded.Add("Pack", ConvertPack);
  padded.Add({"Squeeze", "Unpack"}, ConvertDroppingAxes);
  padded.Add("TensorListFromTensor", ConvertListFromTensor);
  padded.Add({"ConjugateTranspose", "Transpose"}, ConvertTranspose);
  converters.AddSource(padded, {"OneHot"}, ConvertOneHot);
  converters.AddSource(padded, {"Reshape"}, ConvertReshape);
}

}  // namespace hoist
