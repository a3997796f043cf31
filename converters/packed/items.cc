// Ops that work on each item by itself.

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"

namespace hoist {
namespace {

absl::Status ConvertByItem(Lifting& c) {
  const ByItem trait = TraitsOf(c.node()).by_item.value_or(ByItem());
  if (c.InputRank(trait.first) < trait.least_rank)
    return c.Decline(kMixesItems);
  // An output that is not asked for has no items.
  if (c.op() == "Svd" ? !c.Attr<bool>("compute_uv")
                      : c.op().find("Eig") != std::string::npos &&
                            !c.Attr<bool>("compute_v"))
    return c.Decline("it leaves out a result");
  return ConvertItemwise(c, trait.first, trait.count);
}

// Inference tells whether the items stay along axis 0.
absl::Status ConvertInFront(Lifting& c) {
  const Dim items = c.InputType(0).shape.dim(0);
  const Shape& result = c.OutputType(0).shape;
  const bool squeezes_all =
      c.op() == "Squeeze" &&
      c.Attr<std::vector<int64_t>>("squeeze_dims").empty();
  const bool stay = c.input(0).is_irregular() && items.is_symbol() &&
                    result.dim(0) == items &&
                    std::ranges::count(result.dims(), items) == 1;
  return stay && !squeezes_all ? ConvertItemwise(c) : c.Decline(kMixesItems);
}

absl::Status ConvertPackedBiasAdd(Lifting& c) {
  return c.InputRank(0) >= 2 ? ConvertItemwise(c) : c.Decline(kMixesItems);
}

absl::Status ConvertPackedMatMul(Lifting& c) {
  return c.Attr<bool>("transpose_a") ? c.Decline(kMixesItems)
                                     : ConvertItemwise(c);
}

// The first operand's items must be the result's, and have no other part.
absl::Status ConvertPackedEinsum(Lifting& c) {
  const auto equation = c.Attr<std::string>("equation");
  const size_t result = equation.find("->") + 2;
  const bool stay = result < equation.size() &&
                    equation[0] == equation[result] &&
                    std::ranges::count(equation, equation[0]) == 2;
  return stay ? ConvertItemwise(c) : c.Decline(kMixesItems);
}

absl::Status ConvertPackedSplit(Lifting& c) {
  const int input = c.op() == "Split" ? 1 : 0;
  const int axis = KnownAxis(c, c.InputType(input).shape,
                             c.InputType(input == 1 ? 0 : 2).Int());
  return axis > 0 ? ConvertItemwise(c, input) : c.Decline(kMixesItems);
}

absl::Status ConvertPackedEnsureShape(Lifting& c) {
  return c.Attr<Shape>("shape").dim(0).known() ? c.Decline(kMixesItems)
                                               : ConvertItemwise(c);
}

// With an item's key along axis 0, the default cannot be one for each key.
absl::Status ConvertPackedFind(Lifting& c) {
  if (c.InputRank(2) != 0 || c.OutputType(0).shape.rank() != c.InputRank(1))
    return c.Decline("it is not known to give one value for each key");
  return ConvertItemwise(c, 1);
}

absl::Status ConvertPackedResourceGather(Lifting& c) {
  return c.Attr<int64_t>("batch_dims") == 0 ? ConvertItemwise(c, 1)
                                            : c.Decline(kMixesItems);
}

// The message shows the items of all rows that fail.
absl::Status ConvertPackedAssert(Lifting& c) {
  const Value fails =
      c.Op("LogicalNot", {c.Reshape(c.Batched(0), c.Vector({c.rows()}))});
  for (int i = 1; i < c.num_inputs(); ++i) {
    if (!c.input(i).is_irregular()) continue;
    const Packed x = c.PackedInput(i);
    c.SetInput(i, Uniform{x.Filtered(c, x.Spread(c, fails)).value()});
  }
  return c.ConvertTensors().status();
}

}  // namespace

void RegisterPackedItems(LiftingRegistry& packed) {
  for (const OpTraits& op : OpTable()) {
    if (op.by_item) packed.Add(op.name, ConvertByItem);
  }
  packed.Add({"Bitcast", "ExpandDims", "OneHot", "Pad", "PadV2", "Squeeze",
              "Tile", "Transpose", "Unpack"},
             ConvertInFront);
  packed.Add("Assert", ConvertPackedAssert);
  packed.Add("BiasAdd", ConvertPackedBiasAdd);
  packed.Add("Einsum", ConvertPackedEinsum);
  packed.Add("EnsureShape", ConvertPackedEnsureShape);
  packed.Add("LookupTableFindV2", ConvertPackedFind);
  packed.Add("MatMul", ConvertPackedMatMul);
  packed.Add("ResourceGather", ConvertPackedResourceGather);
  packed.Add({"Split", "SplitV"}, ConvertPackedSplit);
}

}  // namespace hoist
