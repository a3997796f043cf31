#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/nn/families.h"

namespace hoist {
namespace {

absl::Status ConvertCrossEntropy(Conversion& c) {
  if (c.InputType(0).shape.SameAs(c.InputType(1).shape))
    return WithRowsFoldedOn(2)(c);
  // The op broadcasts, but cannot along an axis that holds the rows too.
  const std::vector<Value> inputs = AlignInputs(c);
  const Value shape =
      c.Op("BroadcastArgs", {c.ShapeOf(inputs[0]), c.ShapeOf(inputs[1])});
  const Value logits = c.BroadcastTo(inputs[0], shape);
  const Value labels = c.BroadcastTo(inputs[1], shape);
  const Value loss = c.Reuse({FoldRows(c, logits), FoldRows(c, labels)});
  return c.Return(
      {UnfoldRows(c, loss, logits), UnfoldRows(c, loss.output(1), logits)});
}

absl::Status ConvertL2Loss(Conversion& c) {
  const Value x = Widened(c, c.Batched(0));
  const Value sum = c.Op("Sum", {c.Op("Square", {x}), c.Range(1, c.RankOf(x))});
  return c.Return(c.Cast(c.Mul(sum, 0.5), c.OutputType(0).dtype));
}

}  // namespace

void RegisterLosses(LiftingRegistry& registry) {
  registry.Add("SoftmaxCrossEntropyWithLogits", ConvertCrossEntropy);
  registry.Add({"InTopK", "SparseSoftmaxCrossEntropyWithLogits"},
               WithRowsFoldedOn(2));
  registry.Add("InTopKV2", WithRowsFoldedOn(2), "`k` is uniform");
  registry.Add("L2Loss", ConvertL2Loss);
}

}  // namespace hoist
