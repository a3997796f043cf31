// Ops that repeat their input.

#include <cstdint>
#include <vector>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"
#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

absl::Status BroadcastRows(Conversion& c, Value batched, Value row_shape) {
  const Value shape = c.Vector({c.rows(), row_shape});
  return c.Return(
      c.BroadcastTo(RaiseRank(c, batched, c.Op("Size", {shape})), shape));
}

absl::Status ConvertFill(Conversion& c) {
  return BroadcastRows(c, c.Batched(1), c.Uniform(0));
}

absl::Status ConvertBroadcastTo(Conversion& c) {
  return BroadcastRows(c, c.Batched(0), c.Uniform(1));
}

absl::Status ConvertTile(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.Vector({1, c.Uniform(1)})});
}

absl::Status ConvertOneHot(Conversion& c) {
  const AttrMap attrs = {{"axis", c.BatchedAxis(c.Attr<int64_t>("axis"),
                                                c.OutputType(0).shape.rank())}};
  if (!c.IsBatched(2) && !c.IsBatched(3))
    return c.ReuseOp(BatchedThenUniform(c, 1), attrs);
  const Value hot =
      c.Reuse({c.Input(0), c.Uniform(1), c.Constant(1, DType::kBool),
               c.Constant(0, DType::kBool)},
              c.IsBatched(0) ? attrs : AttrMap());
  const Value chosen = c.Op(
      "SelectV2",
      AlignRanks(c, {{hot, c.IsBatched(0)}, OperandOf(c, 2), OperandOf(c, 3)}));
  // OneHot passes no gradient to its values.
  return c.Return(c.Op("StopGradient", {chosen}));
}

}  // namespace

void RegisterFilling(LiftingRegistry& registry) {
  registry.Add("Fill", ConvertFill, "the shape is uniform");
  registry.Add("BroadcastTo", ConvertBroadcastTo, "the shape is uniform");
  registry.Add("Tile", ConvertTile, "the multiples are uniform");
  registry.Add("OneHot", ConvertOneHot, "the depth is uniform");
}

}  // namespace hoist
