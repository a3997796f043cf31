#include <string>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/nn/families.h"

namespace hoist {
namespace {

absl::Status ConvertBiasAdd(Conversion& c) {
  constexpr int kMaxKernelRank = 5;
  const bool channels_first = c.Attr<std::string>("data_format") == "NCHW";
  if (!channels_first && !c.IsBatched(1) && c.InputRank(0) >= 0 &&
      c.InputRank(0) < kMaxKernelRank) {
    return c.ReuseOp({c.Batched(0), c.Uniform(1)});
  }
  BroadcastOperand bias = OperandOf(c, 1);
  if (channels_first) {
    bias.value = c.Reshape(bias.value,
                           c.Vector({c.ShapeOf(bias.value),
                                     Repeated(c, c.Sub(c.RowRank(0), 2), 1)}));
  }
  return c.Return(c.Op("AddV2", AlignRanks(c, {OperandOf(c, 0), bias})));
}

absl::Status ConvertBiasAddGrad(Conversion& c) {
  if (c.InputRank(0) == 0 || c.InputRank(0) == 1)
    return c.Decline("its input has fewer than two axes");
  const Value x = Widened(c, c.Batched(0));
  const Value axes = ChannelAxis(c) == 1
                         ? c.Vector({1, c.Range(3, c.RankOf(x))})
                         : c.Range(1, c.RowRank(0));
  return c.Return(c.Cast(c.Op("Sum", {x, axes}), c.OutputType(0).dtype));
}

absl::Status ConvertSoftmax(Conversion& c) {
  if (c.InputRank(0) == 0) return c.Decline("its input is a scalar");
  // The kernel of oneDNN stops at five axes.
  if (c.InputRank(0) < 5) return ConvertWithLeadingAxes(c);
  const Value x = c.Batched(0);
  const Value matrix =
      c.Reshape(x, c.Vector({c.Product(c.DimsOf(x, 0, -1)), c.DimOf(x, -1)}));
  return c.Return(c.Reshape(c.Reuse({matrix}), c.ShapeOf(x)));
}

}  // namespace

void RegisterActivations(LiftingRegistry& registry) {
  registry.Add({"BiasAdd", "BiasAddV1"}, ConvertBiasAdd);
  registry.Add("BiasAddGrad", ConvertBiasAddGrad);
  registry.Add({"LogSoftmax", "Softmax"}, ConvertSoftmax);
}

}  // namespace hoist
