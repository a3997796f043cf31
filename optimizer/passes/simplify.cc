// Cancels the changes of layout that converters leave between each other.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/builder.h"
#include "hoist/graph/graph.h"
#include "hoist/graph/inliner.h"
#include "hoist/graph/pointwise.h"
#include "hoist/optimizer/pass.h"
#include "hoist/optimizer/passes/reshapes.h"
#include "hoist/optimizer/passes/sweep.h"

namespace hoist {
namespace {

Value SimplifyReshape(Builder& b, const Node& node) {
  const Shape& shape = node.types[0].shape;
  const Value source = BeforeReshape(node.inputs[0]);
  if (source.shape().SameAs(shape)) return source;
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
  if (inner == nullptr) return {};
  const Value order = b.Gather(inner->inputs[1], node.inputs[1]);
  return order.type().Ints() ? b.Transpose(inner->inputs[0], order) : Value();
}

Value SimplifyStack(const Node& node) {
  const Node* split = MadeBy(node.inputs[0], "TensorListFromTensor");
  return split != nullptr &&
                 split->inputs[0].shape().SameAs(node.types[0].shape)
             ? split->inputs[0]
             : Value();
}

bool WorksOnLastAxis(const Node& node) {
  return node.Is("Softmax") || node.Is("LogSoftmax") ||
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
                            PointwiseKindOf(node.op->name);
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
  copy->attrs.Erase("_output_shapes");
  copy->types[0].shape = earlier;
  return ReshapeTo(b, copy->output(0), shape);
}

Value SimplifyNode(Builder& b, Node& node) {
  if (node.Is("Identity"))
    return node.device == node.inputs[0].node()->device || node.device.empty()
               ? node.inputs[0]
               : Value();
  if (IsReshape(node)) return SimplifyReshape(b, node);
  if (node.Is("Transpose")) return SimplifyTranspose(b, node);
  if (node.Is("TensorListStack")) return SimplifyStack(node);
  return SinkReshape(b, node);
}

}  // namespace

absl::StatusOr<bool> Simplify(PassContext& context) {
  return RewriteNodes(context.module, SimplifyNode);
}

}  // namespace hoist
