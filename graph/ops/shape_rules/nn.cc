#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

Dims IntsAttr(const ShapeContext& c, std::string_view name) {
  const auto values = c.Attr<std::vector<int64_t>>(name);
  return {values.begin(), values.end()};
}

int ChannelAxis(const ShapeContext& c, int rank) {
  return c.Attr<std::string>("data_format").starts_with("NC") ? 1 : rank - 1;
}

// A window that slides over the first input. Each list has an entry for every
// axis, and there may be no dilations.
struct Window {
  Dims sizes;
  Dims strides;
  Dims dilations;
};

Dim Steps(const ShapeContext& c, const Window& window, size_t axis) {
  const Dim stride = window.strides[axis];
  if (stride.value() < 1) return {};
  const Dim dilation = window.dilations.empty() ? 1 : window.dilations[axis];
  const auto padding = c.Attr<std::string>("padding");
  Dim lost = padding == "SAME" ? 0 : (window.sizes[axis] - 1) * dilation;
  if (padding == "EXPLICIT") {
    const Dims margins = IntsAttr(c, "explicit_paddings");
    if (margins.size() != 2 * window.sizes.size()) return {};
    lost = lost - margins[2 * axis] - margins[2 * axis + 1];
  }
  const Dim size = c.In(0).dim(static_cast<int64_t>(axis));
  const Dim steps = (size + (stride - 1 - lost)) / stride;
  // Kernels disagree about the shape of a result without any window.
  return steps == 0 ? Dim() : steps;
}

void SetSteps(ShapeContext& c, const Window& window, Dim channels) {
  const int rank = static_cast<int>(window.sizes.size());
  if (rank < 4 || rank > 5 || std::ssize(window.strides) != rank ||
      (!window.dilations.empty() && std::ssize(window.dilations) != rank) ||
      (c.In(0).has_rank() && c.In(0).rank() != rank) ||
      c.Attr<std::string>("data_format") == "NCHW_VECT_C") {
    return;
  }
  Dims dims = {c.In(0).dim(0)};
  for (int i = 1; i < rank; ++i)
    dims.push_back(i == ChannelAxis(c, rank) ? channels : Steps(c, window, i));
  c.Set(dims);
}

// For an op whose second input is a filter.
void SetFiltered(ShapeContext& c, int rank, std::string_view dilations,
                 Dim channels) {
  Dims sizes = {1};
  for (int i = 0; i < rank - 2; ++i) sizes.push_back(c.In(1).dim(i));
  sizes.insert(sizes.begin() + ChannelAxis(c, rank), 1);
  SetSteps(c, {sizes, IntsAttr(c, "strides"), IntsAttr(c, dilations)},
           channels);
}

void Conv2D(ShapeContext& c) { SetFiltered(c, 4, "dilations", c.In(1).dim(3)); }
void Conv3D(ShapeContext& c) { SetFiltered(c, 5, "dilations", c.In(1).dim(4)); }

void Depthwise(ShapeContext& c) {
  const Dim channels = Merge(c.In(0).dim(ChannelAxis(c, 4)), c.In(1).dim(2));
  SetFiltered(c, 4, "dilations", channels * c.In(1).dim(3));
}

void Dilation(ShapeContext& c) {
  SetFiltered(c, 4, "rates", Merge(c.In(0).dim(3), c.In(1).dim(2)));
}

void Conv2DBackpropInput(ShapeContext& c) {
  const Shape sizes = c.ShapeFrom(0);
  if (sizes.rank() != 2) return c.Set(Merge(Shape::OfRank(4), sizes));
  Dims dims = {c.In(2).dim(0), sizes.dim(0), sizes.dim(1)};
  dims.insert(dims.begin() + ChannelAxis(c, 4), c.In(1).dim(2));
  c.Set(dims);
}

void SetPooled(ShapeContext& c, const Dims& sizes, const Dims& strides) {
  if (sizes.size() < 4 || sizes.size() != strides.size()) return;
  const int axis = ChannelAxis(c, static_cast<int>(sizes.size()));
  const bool keeps_channels = sizes[axis] == 1 && strides[axis] == 1;
  SetSteps(c, {sizes, strides}, keeps_channels ? c.In(0).dim(axis) : Dim());
}

void Pool(ShapeContext& c) {
  SetPooled(c, IntsAttr(c, "ksize"), IntsAttr(c, "strides"));
  c.SetAll(Shape(c.node().types[0].shape));
}

void PoolV2(ShapeContext& c) {
  SetPooled(c, c.Elements(1).value_or(Dims(4)),
            c.Elements(2).value_or(Dims(4)));
}

void FractionalPool(ShapeContext& c) {
  // The kernel rounds a quotient of floats down.
  const auto ratios = c.Attr<std::vector<float>>("pooling_ratio");
  if (ratios.size() != 4) return;
  Dims dims(4);
  for (int i = 0; i < 4; ++i) {
    const Dim size = c.In(0).dim(i);
    if (ratios[i] == 1) {
      dims[i] = size;
    } else if (ratios[i] > 1 && size.known() && size.value() < (1 << 24)) {
      dims[i] =
          static_cast<int64_t>(static_cast<float>(size.value()) / ratios[i]);
    }
  }
  c.Set(dims);
  c.Set(1, Shape::Vector(dims[1] + 1));
  c.Set(2, Shape::Vector(dims[2] + 1));
}

void Patches(ShapeContext& c) {
  const Dims sizes = IntsAttr(c, "ksizes");
  SetSteps(c, {sizes, IntsAttr(c, "strides"), IntsAttr(c, "rates")},
           Shape(sizes).NumElements() * c.In(0).dim(-1));
}

// Nothing is said of scratch space, whose shape depends on the kernel.
void SetNormalized(ShapeContext& c, int scale, int vectors) {
  c.Set(c.In(0));
  for (int i = 1; i <= vectors; ++i)
    c.Set(i, Shape::Vector(c.In(scale).dim(0)));
}

void BiasAddGrad(ShapeContext& c) {
  c.Set(Dims{c.In(0).dim(ChannelAxis(c, c.In(0).rank()))});
}

void SetCrossEntropy(ShapeContext& c, const Shape& logits) {
  c.Set(Dims{logits.dim(0)});
  c.Set(1, Merge(Shape::OfRank(2), logits));
}

void CrossEntropy(ShapeContext& c) {
  SetCrossEntropy(c, Broadcast(c.In(0), c.In(1)));
}

void SparseCrossEntropy(ShapeContext& c) {
  SetCrossEntropy(
      c, Shape(Dims{Merge(c.In(0).dim(0), c.In(1).dim(0)), c.In(0).dim(1)}));
}

template <int kInput>
void LikeInput(ShapeContext& c) {
  c.Set(c.In(kInput));
}

template <int kInput, int kRank>
void SpelledBy(ShapeContext& c) {
  c.Set(Merge(Shape::OfRank(kRank), c.ShapeFrom(kInput)));
}

}  // namespace

void AddNnRules(ShapeRules& rules) {
  rules.Add("Conv2D", Conv2D);
  rules.Add("Conv3D", Conv3D);
  rules.Add("DepthwiseConv2dNative", Depthwise);
  rules.Add("Dilation2D", Dilation);
  rules.Add("Conv2DBackpropInput", Conv2DBackpropInput);
  rules.Add({"AvgPoolGrad", "DepthwiseConv2dNativeBackpropInput",
             "FractionalAvgPoolGrad"},
            SpelledBy<0, 4>);
  rules.Add({"AvgPool3DGrad", "Conv3DBackpropInputV2"}, SpelledBy<0, 5>);
  rules.Add({"Conv2DBackpropFilter", "DepthwiseConv2dNativeBackpropFilter"},
            SpelledBy<1, 4>);
  rules.Add("Conv3DBackpropFilterV2", SpelledBy<1, 5>);
  rules.Add(
      {"AvgPool", "AvgPool3D", "MaxPool", "MaxPool3D", "MaxPoolWithArgmax"},
      Pool);
  rules.Add("MaxPoolV2", PoolV2);
  rules.Add({"FractionalAvgPool", "FractionalMaxPool"}, FractionalPool);
  rules.Add({"ExtractImagePatches", "ExtractVolumePatches"}, Patches);
  rules.Add({"Conv2DBackpropFilterV2", "Conv3DBackpropFilter",
             "Dilation2DBackpropFilter", "MaxPool3DGradGrad", "MaxPoolGradGrad",
             "MaxPoolGradGradV2"},
            LikeInput<1>);
  rules.Add("MaxPoolGradGradWithArgmax", LikeInput<2>);
  rules.Add({"FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"},
            [](ShapeContext& c) { SetNormalized(c, 1, 4); });
  rules.Add(
      {"FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3"},
      [](ShapeContext& c) { SetNormalized(c, 2, 2); });
  rules.Add("BiasAddGrad", BiasAddGrad);
  rules.Add("SoftmaxCrossEntropyWithLogits", CrossEntropy);
  rules.Add("SparseSoftmaxCrossEntropyWithLogits", SparseCrossEntropy);
  rules.Add({"InTopK", "InTopKV2"}, [](ShapeContext& c) {
    c.Set(Dims{Merge(c.In(0).dim(0), c.In(1).dim(0))});
  });
}

}  // namespace hoist
