// Filters that keep the channels apart. With a filter for each row, or a
// gradient of it, the rows become more channels.

#include "hoist/converters/common/folding.h"
#include "hoist/converters/nn/families.h"

namespace hoist {
namespace {

// Filters are [height, width, channels, ...].
constexpr int kFilterChannels = 2;

absl::Status ConvertForward(Conversion& c) {
  if (!c.IsBatched(1)) return WithRowsFoldedOn(1)(c);
  const int channels = ChannelAxis(c);
  const Value output =
      c.Reuse({FoldedInto(c, 0, channels), FoldedInto(c, 1, kFilterChannels)});
  return c.Return(UnfoldedFrom(c, output, channels));
}

absl::Status ConvertDepthwiseBackpropInput(Conversion& c) {
  if (!c.IsBatched(1)) {
    const Value gradient =
        c.Reuse({FoldedSizes(c, c.Uniform(0)), c.Uniform(1), Folded(c, 2)});
    return c.Return(Unfolded(c, gradient, 2));
  }
  const int channels = ChannelAxis(c);
  const Value gradient =
      c.Reuse({FoldedSizes(c, c.Uniform(0), channels),
               FoldedInto(c, 1, kFilterChannels), FoldedInto(c, 2, channels)});
  return c.Return(UnfoldedFrom(c, gradient, channels));
}

absl::Status ConvertDepthwiseBackpropFilter(Conversion& c) {
  const int channels = ChannelAxis(c);
  const Value gradient = c.Reuse({FoldedInto(c, 0, channels),
                                  FoldedSizes(c, c.Uniform(1), kFilterChannels),
                                  FoldedInto(c, 2, channels)});
  return c.Return(UnfoldedFrom(c, gradient, kFilterChannels));
}

absl::Status ConvertDilationBackprop(Conversion& c) {
  if (c.op() == "Dilation2DBackpropInput" && !c.IsBatched(1)) {
    return c.Return(
        Unfolded(c, c.Reuse({Folded(c, 0), c.Uniform(1), Folded(c, 2)}), 0));
  }
  const Value gradient = c.Reuse(
      {FoldedInto(c, 0, -1), FoldedInto(c, 1, -1), FoldedInto(c, 2, -1)});
  return c.Return(UnfoldedFrom(c, gradient, -1));
}

}  // namespace

void RegisterDepthwise(LiftingRegistry& registry) {
  registry.Add({"DepthwiseConv2dNative", "Dilation2D"}, ConvertForward);
  registry.Add("DepthwiseConv2dNativeBackpropInput",
               ConvertDepthwiseBackpropInput, "`input_sizes` is uniform");
  registry.Add("DepthwiseConv2dNativeBackpropFilter",
               ConvertDepthwiseBackpropFilter, "`filter_sizes` is uniform");
  registry.Add({"Dilation2DBackpropFilter", "Dilation2DBackpropInput"},
               ConvertDilationBackprop);
}

}  // namespace hoist
