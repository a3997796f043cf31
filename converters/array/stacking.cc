#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"

namespace hoist {
namespace {

absl::Status ConvertUnpack(Conversion& c) {
  return c.ReuseOp(
      {c.Batched(0)},
      {{"axis", c.BatchedAxis(c.Attr<int64_t>("axis"), c.InputRank(0))}});
}

absl::Status ConvertPack(Conversion& c) {
  const int64_t axis =
      c.BatchedAxis(c.Attr<int64_t>("axis"), c.OutputType(0).shape.rank());
  return c.ReuseOp(BatchedThenUniform(c, c.num_inputs()), {{"axis", axis}});
}

absl::Status ConvertConcat(Conversion& c) {
  const int axis = c.op() == "Concat" ? 0 : c.num_inputs() - 1;
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    inputs.emplace_back(
        i == axis ? c.BatchedAxis(c.Uniform(i), c.OutputType(0).shape.rank())
                  : c.Batched(i));
  }
  return c.ReuseOp(inputs);
}

absl::Status ConvertSplit(Conversion& c) {
  return c.ReuseOp({c.BatchedAxis(c.Uniform(0), c.InputRank(1)), c.Batched(1)});
}

absl::Status ConvertSplitV(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.Uniform(1),
                    c.BatchedAxis(c.Uniform(2), c.InputRank(0))});
}

}  // namespace

void RegisterStacking(LiftingRegistry& registry) {
  registry.Add("Unpack", ConvertUnpack);
  registry.Add("Pack", ConvertPack);
  registry.Add({"Concat", "ConcatV2"}, ConvertConcat, "the axis is uniform");
  registry.Add("Split", ConvertSplit, "the axis is uniform");
  registry.Add("SplitV", ConvertSplitV, "the sizes and the axis are uniform");
}

}  // namespace hoist
