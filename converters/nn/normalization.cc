// Batch normalization keeps its statistics by channel, so rows that are folded
// into the channels each have their own.

#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/nn/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// Runs the op with the rows in the channels. Its first `images` inputs and its
// first output are images; `vectors` outputs with a number for each channel
// follow, and the rest are scratch space.
absl::Status WithRowsAsChannels(Lifting& c, int images, int vectors) {
  constexpr int kScratchInput = 5;
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (i < kScratchInput) {
      inputs.emplace_back(FoldedInto(c, i, i < images ? ChannelAxis(c) : 0));
    } else {
      inputs.emplace_back(c.IsBatched(i) ? c.Gather(c.Input(i), 0)
                                         : c.Input(i));
    }
  }
  const Value result = c.Reuse(inputs);
  std::vector<Value> outputs = {UnfoldedFrom(c, result, ChannelAxis(c))};
  for (int i = 1; i <= vectors; ++i)
    outputs.push_back(UnfoldedFrom(c, result.output(i), 0));
  return ReturnFirstBatched(c, outputs, result);
}

absl::Status ConvertBatchNorm(Lifting& c) {
  bool rows_are_alike = !c.Attr<bool>("is_training");
  for (int i = 1; i < c.num_inputs(); ++i) rows_are_alike &= !c.IsBatched(i);
  if (!rows_are_alike) return WithRowsAsChannels(c, 1, 4);
  const Value result = c.Reuse(FoldedThenUniform(c, 1));
  return ReturnFirstBatched(c, {Unfolded(c, result, 0)}, result);
}

absl::Status ConvertBatchNormGrad(Lifting& c) {
  return WithRowsAsChannels(c, 2, 2);
}

}  // namespace

void RegisterNormalization(LiftingRegistry& registry) {
  registry.Add({"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"},
               ConvertBatchNorm);
  registry.Add(
      {"FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3"},
      ConvertBatchNormGrad);
  registry.Add("LRN", WithRowsFoldedOn(1));
  registry.Add("LRNGrad", WithRowsFoldedOn(3));
}

}  // namespace hoist
