// Replaces a batched op by others that TensorFlow runs faster. The ratios are
// of TensorFlow 2.19 on a CPU; each replacement also has a gradient and a GPU
// kernel.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/shape.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/optimizer/passes/cleanup/passes.h"
#include "hoist/optimizer/passes/cleanup/short_axes.h"

namespace hoist {
namespace {

bool IsFloatOrDouble(DType dtype) {
  return dtype == DType::kFloat || dtype == DType::kDouble;
}

// The product of the sizes of `shape` from `begin` on, or -1.
int64_t CountFrom(const Shape& shape, int begin) {
  return Shape(Dims(shape.dims().begin() + begin, shape.dims().end()))
      .NumElements()
      .value();
}

// The kernel copies whole cells only for the middle axis of three: 1.5 times as
// fast.
Value ChooseReverse(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  const std::optional<int64_t> given = node.inputs[1].type().Int();
  const std::optional<int> axis = given ? shape.Axis(*given) : std::nullopt;
  if (!axis || shape.rank() <= 3 || CountFrom(shape, *axis) <= 0 ||
      *axis + 1 == shape.rank())
    return {};
  const Value cells = b.Reshape(node.inputs[0], {-1, shape.dim(*axis).value(),
                                                 CountFrom(shape, *axis + 1)});
  return ReshapeTo(b, b.Op("ReverseV2", {cells, {1}}), shape);
}

// A slice with a negative stride finds each element by itself. ReverseV2 copies
// what lies along the later axes in one piece.
Value ChooseSlice(Builder& b, const Node& node) {
  const auto strides = node.inputs[3].type().Ints();
  const auto steps =
      DecodeSlice(SliceMasks::FromAttrs(node.attrs),
                  strides ? std::ssize(*strides) : -1, node.inputs[0].rank());
  if (!steps || !IsFloatOrDouble(node.types[0].dtype)) return {};
  std::vector<int64_t> axes;
  for (const SliceStep& step : *steps) {
    if (step.kind == SliceStep::Kind::kWhole) continue;
    const int64_t stride = (*strides)[step.entry];
    if (step.kind != SliceStep::Kind::kRange || step.has_begin ||
        step.has_end || (stride != 1 && stride != -1))
      return {};
    if (stride == -1) axes.push_back(step.axis);
  }
  return axes.size() == 1 && node.inputs[0].rank() == 3 && axes[0] == 1
             ? b.Op("ReverseV2", {node.inputs[0], axes})
             : Value();
}

// With a condition that is constant along the last axes, Select copies runs of
// elements: twice as fast as SelectV2.
Value ChooseSelect(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  const Shape& mask = node.inputs[0].shape();
  if (!shape.has_rank() || mask.rank() != shape.rank() ||
      !IsFloatOrDouble(node.types[0].dtype))
    return {};
  int leading = 0;
  while (leading < shape.rank() && mask.dim(leading).SameAs(shape.dim(leading)))
    ++leading;
  const int64_t run = CountFrom(shape, leading);
  if (leading == 0 || !b.module().costs().SelectsRuns(run) ||
      CountFrom(mask, leading) != 1)
    return {};

  const Value condition = b.Reshape(node.inputs[0], {-1});
  const auto runs = [&](Value side) {
    if (side.rank() == 0)
      return b.Op("Fill", {b.Vector({b.DimOf(condition, 0), run}), side});
    return side.shape().SameAs(shape) ? b.Reshape(side, {-1, run}) : Value();
  };
  return ReshapeTo(
      b,
      b.Op("Select", {condition, runs(node.inputs[1]), runs(node.inputs[2])}),
      shape);
}

// For cells of a few numbers, GatherNd is 1.5 times as fast.
Value ChooseGather(Builder& b, const Node& node) {
  const Value params = node.inputs[0];
  const int64_t cell = params.shape().dim(1).value();
  const DType index = node.inputs[1].dtype();
  // The gradient of a Gather from a variable is sparse, and that of a reshape
  // is not.
  const bool applies =
      MadeBy(params, "Reshape") != nullptr && params.rank() == 2 &&
      b.module().costs().GathersCells(cell) &&
      IsFloatOrDouble(params.dtype()) &&
      (index == DType::kInt32 || index == DType::kInt64) &&
      node.inputs[2].type().Int() == 0 && node.Attr<int64_t>("batch_dims") == 0;
  return applies ? b.Op("GatherNd", {params, b.ExpandDims(node.inputs[1], -1)})
                 : Value();
}

// A dot product for each row is 1.7 times as fast as a sum of products. For any
// other shape BatchMatMul wins, and Einsum only calls it.
Value ChooseProduct(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  const Value x = node.inputs[0];
  const Value y = node.inputs[1];
  const int x_unit = node.Attr<bool>("adj_x") ? 2 : 1;
  const int y_unit = node.Attr<bool>("adj_y") ? 1 : 2;
  if (x.rank() != 3 || y.rank() != 3 || x.shape().dim(x_unit) != 1 ||
      y.shape().dim(y_unit) != 1 ||
      !x.shape().dim(3 - x_unit).SameAs(y.shape().dim(3 - y_unit)) ||
      !IsFloatOrDouble(x.dtype()))
    return {};
  const Value columns = b.Squeeze(y, {y_unit});
  const Value products = b.Mul(b.Squeeze(x, {x_unit}), columns);
  return ReshapeTo(b, b.Op("Sum", {products, 1}), shape);
}

// Integer division has no SIMD kernel. Shifts and masks are twice as fast, and
// round down just as it does.
Value ChooseDivision(Builder& b, const Node& node) {
  const DType dtype = node.types[0].dtype;
  const int64_t divisor = node.inputs[1].type().Int().value_or(0);
  if ((dtype != DType::kInt32 && dtype != DType::kInt64) ||
      node.inputs[1].rank() != 0 || node.types[0].elements || divisor <= 1 ||
      !std::has_single_bit<uint64_t>(divisor))
    return {};
  return node.Is("FloorMod")
             ? b.Op("BitwiseAnd", {node.inputs[0], divisor - 1})
             : b.Op("RightShift",
                    {node.inputs[0], std::countr_zero<uint64_t>(divisor)});
}

// One op in the place of two, which counts inside a loop.
Value ChooseFill(Builder& b, const Node& node) {
  const Node* shape = MadeBy(node.inputs[0], "Shape");
  const Node* value = MadeBy(node.inputs[1], "Const");
  if (shape == nullptr || value == nullptr || node.inputs[1].rank() != 0 ||
      shape->inputs[0].dtype() != node.types[0].dtype)
    return {};
  return SingleNumber(*value->attrs.Find("value")) == 1
             ? b.Op("OnesLike", {shape->inputs[0]})
             : Value();
}

constexpr Pattern kChoices[] = {
    {"BatchMatMulV2", ChooseProduct},
    {"Fill", ChooseFill},
    {"FloorDiv", ChooseDivision},
    {"FloorMod", ChooseDivision},
    {"GatherV2", ChooseGather},
    {"ReverseV2", ChooseReverse},
    {"SelectV2", ChooseSelect},
    {"StridedSlice", ChooseSlice},
    {"Mean", WidenSum},
    {"Sum", WidenSum},
    {Pattern::kAnyOp, WidenBroadcast},
};

}  // namespace

absl::StatusOr<bool> ChooseOps(PassContext& context) {
  Module& module = context.module;
  return OnRewrittenGraphs(module, [&](Graph& graph) -> absl::StatusOr<bool> {
    if (!module.target().runs_cpu_kernels()) return false;
    return ApplyPatterns(module, graph, kChoices);
  });
}

}  // namespace hoist
