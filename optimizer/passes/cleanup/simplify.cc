// Cancels the changes of layout that converters leave between each other.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

Value SimplifyIdentity(Builder&, const Node& node) {
  const Value x = node.inputs[0];
  return node.device.empty() || node.device == x.node()->device ? x : Value();
}

// A gather of the result has a sparse gradient, which TensorFlow cannot pass
// into a branch that lies in a loop.
bool KeepsGradientDense(const Node& reshape, Value source) {
  const NodeKind kind = KindOf(*SkipIdentities(source).node());
  return IsInexact(reshape.types[0].dtype) &&
         (kind == NodeKind::kIf || kind == NodeKind::kCase);
}

Value SimplifyReshape(Builder& b, const Node& node) {
  if (!IsReshape(node)) return {};
  const Shape& shape = node.types[0].shape;
  const Value source = BeforeReshape(node.inputs[0]);
  if (source.shape().SameAs(shape))
    return KeepsGradientDense(node, source) ? Value() : source;
  const bool is_cheap =
      node.Is("ExpandDims") || node.Is("Squeeze") ||
      (node.Is("Reshape") && node.inputs[1].node()->Is("Const"));
  if (is_cheap && source == node.inputs[0]) return {};
  if (AsPattern(shape)) return ReshapeTo(b, source, shape);
  return node.Is("Reshape") && source != node.inputs[0]
             ? b.Reshape(source, node.inputs[1])
             : Value();
}

Value SimplifyTranspose(Builder& b, const Node& node) {
  const Node* inner = MadeBy(node.inputs[0], "Transpose");
  if (inner == nullptr || IsReshape(node)) return {};
  const Value order = b.Gather(inner->inputs[1], node.inputs[1]);
  return order.type().Ints() ? b.Transpose(inner->inputs[0], order) : Value();
}

Value SimplifyStack(Builder&, const Node& node) {
  const Node* split = MadeBy(node.inputs[0], "TensorListFromTensor");
  return split != nullptr &&
                 split->inputs[0].shape().SameAs(node.types[0].shape)
             ? split->inputs[0]
             : Value();
}

// TensorFlow Lite leaves its result unwritten.
Value SimplifyEmptyReduction(Builder& b, const Node& node) {
  const TensorType& type = node.types[0];
  if (!b.module().target().is_exporter() ||
      !node.IsOneOf({"All", "Any", "Max", "Min", "Prod", "Sum"}) ||
      node.inputs[0].shape().NumElements() != 0 || !type.shape.has_rank())
    return {};
  const std::optional<std::vector<int64_t>> axes = ReducedAxes(node);
  if (!axes) return {};
  Operands sizes;
  for (int axis = 0; axis < node.inputs[0].rank(); ++axis) {
    if (!std::ranges::binary_search(*axes, axis)) {
      sizes.emplace_back(b.DimOf(node.inputs[0], axis));
    } else if (node.Attr<bool>("keep_dims")) {
      sizes.emplace_back(1);
    }
  }
  return b.Op("Fill", {b.Vector(sizes), Neutral(b, node.op->name, type.dtype)});
}

bool WorksOnLastAxis(const Node& node) {
  return TraitsOf(node).Has(OpRole::kOnLastAxis) ||
         (node.Is("BiasAdd") &&
          node.Attr<std::string>("data_format") == "NHWC");
}

// Moves a reshape below `node`. It then meets the next one, and TensorFlow can
// fuse a MatMul with the bias and the activation that follow it.
Value SinkReshape(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  const auto sinking = std::ranges::find_if(node.inputs, [&](Value input) {
    return IsReshape(*input.node()) && input.shape().SameAs(shape);
  });
  if (sinking == node.inputs.end()) return {};
  const Shape& earlier = BeforeReshape(*sinking).shape();
  const bool by_row = node.Is("Select");
  const bool keeps_last =
      earlier.rank() > 1 && earlier.dim(-1).SameAs(shape.dim(-1));
  const bool is_pointwise = by_row || node.Is("OnesLike") ||
                            node.Is("ZerosLike") ||
                            TraitsOf(node).is_pointwise();
  if (!is_pointwise && !(WorksOnLastAxis(node) && keeps_last)) return {};

  std::vector<Value> inputs;
  for (const Value input : node.inputs) {
    if (input.shape().SameAs(shape)) {
      if (!BeforeReshape(input).shape().SameAs(earlier)) return {};
      inputs.push_back(BeforeReshape(input));
    } else if (input.rank() == 0 ||
               (input.rank() == 1 &&
                (by_row ? earlier.dim(0).SameAs(shape.dim(0)) : keeps_last))) {
      inputs.push_back(input);
    } else {
      return {};
    }
  }
  Node* copy = CopyNode(b.module(), b.graph(), node, inputs);
  if (!b.module().CheckLegal(*copy).ok()) return {};
  copy->attrs.Erase("_output_shapes");
  copy->types[0].shape = earlier;
  return ReshapeTo(b, copy->output(0), shape);
}

constexpr Pattern kSimplifications[] = {
    {"Identity", SimplifyIdentity},
    {"Transpose", SimplifyTranspose},
    {"TensorListStack", SimplifyStack},
    {Pattern::kAnyOp, SimplifyReshape},
    {Pattern::kAnyOp, SinkReshape},
    {Pattern::kAnyOp, SimplifyEmptyReduction},
};

}  // namespace

absl::StatusOr<bool> Simplify(PassContext& context) {
  return ApplyPatterns(context.module, kSimplifications);
}

}  // namespace hoist
