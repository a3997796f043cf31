#include "hoist/vectorization/algebra/single_lines.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/graph/rewrite/rewriter.h"

namespace hoist {
namespace {

bool IsCotangent(const Node* node) {
  return node->Is("OneHot") && node->attrs.Find("_hoist_cotangent") != nullptr;
}

// A tensor that is zero but for one place along axis 0.
struct Line {
  Value index;
  // With a size of 1 along that axis.
  Value items;
};

// An op that works on each line by itself, and is linear in one input.
struct LineOp {
  std::string_view op;
  int linear;
  // The input that spells the shape of its result, if there is one.
  int shape = -1;
  // The input that all lines share, whatever its shape.
  int shared = -1;
};

constexpr LineOp kLineOps[] = {
    {"AvgPoolGrad", 1, 0},
    {"BatchMatMulV2", 0},
    {"BatchMatMulV2", 1},
    {"BroadcastTo", 0, 1},
    {"Cast", 0},
    {"Conv2DBackpropInput", 2, 0, 1},
    {"EluGrad", 0},
    {"LeakyReluGrad", 0},
    {"MatMul", 0, -1, 1},
    {"MaxPoolGrad", 2},
    {"Mul", 0},
    {"Mul", 1},
    {"Neg", 0},
    {"RealDiv", 0},
    {"Relu6Grad", 0},
    {"ReluGrad", 0},
    {"RsqrtGrad", 1},
    {"SeluGrad", 0},
    {"SigmoidGrad", 1},
    {"SoftplusGrad", 0},
    {"SqrtGrad", 1},
    {"Sum", 0, -1, 1},
    {"TanhGrad", 1},
    {"Tile", 0, -1, 1},
};

std::vector<int64_t> SizesOfLine(const Shape& shape) {
  return KnownValues(shape.Row().Batched(1).dims())
      .value_or(std::vector<int64_t>());
}

// The tensor of `count` lines.
Value Spread(Builder& b, const Line& line, int64_t count) {
  std::vector<int64_t> column(line.items.rank(), 1);
  column[0] = count;
  const Value places = b.Cast(b.Range(0, count), line.index.dtype());
  return b.Select(b.Op("Equal", {b.Reshape(places, column), line.index}),
                  line.items, 0);
}

class LineFollower {
 public:
  // Returns what is to replace the node, whose shape is known, or null.
  Value Follow(Builder& b, const Node& node, std::optional<Line>& line) const {
    if (const Value whole = SumOfLines(b, node)) return whole;
    if (node.types[0].shape.rank() < 1) return {};
    line = LineOf(b, node);
    return line && b.status().ok()
               ? Spread(b, *line, node.types[0].shape.dim(0).value())
               : Value();
  }

  void Note(Value whole, const Line& line) { lines_[whole] = line; }

 private:
  const Line* Find(const Node& node, int input) const {
    if (input >= node.num_inputs()) return nullptr;
    const auto line = lines_.find(SkipIdentities(node.inputs[input]));
    return line != lines_.end() ? &line->second : nullptr;
  }

  static Value Take(Builder& b, Value x, const Line& line) {
    return b.Gather(x, b.ExpandDims(line.index, 0));
  }

  static bool SumsAxis0(const Node& node) {
    const auto axes = ReducedAxes(node);
    return axes && !axes->empty() && axes->front() == 0;
  }

  // For the ops that sum over the lines.
  Value SumOfLines(Builder& b, const Node& node) const {
    const bool is_product = node.Is("MatMul") &&
                            node.Attr<bool>("transpose_a") &&
                            !node.Attr<bool>("transpose_b");
    const bool has_first = is_product || node.Is("Conv2DBackpropFilter");
    if (!has_first && !node.Is("BiasAddGrad") &&
        !(node.Is("Sum") && SumsAxis0(node)))
      return {};
    const int linear = has_first ? node.num_inputs() - 1 : 0;
    const Line* line = Find(node, linear);
    if (line == nullptr) return {};
    Values inputs(node.inputs.begin(), node.inputs.end());
    inputs[linear] = line->items;
    if (has_first) inputs[0] = Take(b, inputs[0], *line);
    return OpLike(b, node, inputs);
  }

  // Each line of the result may be several of the input.
  std::optional<Line> Reshaped(Builder& b, const Node& node, int input) const {
    const Line* line = Find(node, input);
    const Shape& shape = node.types[0].shape;
    const int64_t before = node.inputs[input].shape().dim(0).value();
    if (line == nullptr || before % shape.dim(0).value() != 0)
      return std::nullopt;
    const int64_t merged = before / shape.dim(0).value();
    if (merged == 1)
      return Line{line->index, b.Reshape(line->items, SizesOfLine(shape))};
    const Line within{b.Op("FloorMod", {line->index, merged}), line->items};
    return Line{b.Op("FloorDiv", {line->index, merged}),
                b.Reshape(Spread(b, within, merged), SizesOfLine(shape))};
  }

  std::optional<Line> Added(Builder& b, const Node& node) const {
    Values inputs;
    const Line* first = Find(node, 0);
    for (int i = 0; i < node.num_inputs(); ++i) {
      const Line* line = Find(node, i);
      if (line == nullptr || line->index != first->index ||
          !node.inputs[i].shape().SameAs(node.types[0].shape))
        return std::nullopt;
      inputs.push_back(line->items);
    }
    return Line{first->index, OpLike(b, node, inputs)};
  }

  std::optional<Line> Applied(Builder& b, const Node& node,
                              const LineOp& op) const {
    const Line* line = Find(node, op.linear);
    const Shape& shape = node.types[0].shape;
    if (line == nullptr) return std::nullopt;
    const Shape& given = node.inputs[op.linear].shape();
    if (given.dim(0) != shape.dim(0) ||
        (node.Is("Sum") ? !ReducedAxes(node) : given.rank() != shape.rank()) ||
        (node.Is("BatchMatMulV2") && shape.rank() < 3) ||
        node.Attr<bool>("transpose_a"))
      return std::nullopt;
    Values inputs(node.inputs.begin(), node.inputs.end());
    for (int i = 0; i < inputs.size(); ++i) {
      if (i == op.linear) {
        inputs[i] = line->items;
      } else if (i == op.shape) {
        inputs[i] = b.Constant(SizesOfLine(shape), inputs[i].dtype());
      } else if (i != op.shared && !inputs[i].shape().IsFullyKnown()) {
        return std::nullopt;
      } else if (i != op.shared && inputs[i].rank() == shape.rank() &&
                 inputs[i].shape().dim(0) == shape.dim(0)) {
        inputs[i] = Take(b, inputs[i], *line);
      }
    }
    return Line{line->index, OpLike(b, node, inputs)};
  }

  std::optional<Line> LineOf(Builder& b, const Node& node) const {
    if (IsCotangent(&node) && node.inputs[0].rank() == 0)
      return Line{node.inputs[0], b.Reshape(node.inputs[2], {1})};
    if (IsReshape(node)) return Reshaped(b, node, 0);
    if (node.Is("StridedSliceGrad") && SlicesNothing(node))
      return Reshaped(b, node, 4);
    if (node.Is("AddN") || node.Is("AddV2") || node.Is("Sub"))
      return Added(b, node);
    for (const LineOp& op : kLineOps) {
      if (!node.Is(op.op)) continue;
      if (std::optional<Line> line = Applied(b, node, op)) return line;
    }
    return std::nullopt;
  }

  static bool SlicesNothing(const Node& gradient) {
    const auto strides = gradient.inputs[3].type().Ints();
    return strides && std::ranges::count(*strides, 1) == std::ssize(*strides) &&
           gradient.inputs[4].shape().NumElements().SameAs(
               gradient.types[0].shape.NumElements());
  }

  absl::flat_hash_map<Value, Line> lines_;
};

}  // namespace

absl::StatusOr<bool> FollowSingleLines(Module& module, Graph& body) {
  if (std::ranges::none_of(body.nodes(), IsCotangent)) return false;
  LineFollower follower;
  return Sweep(module, body, [&](Node& node, Replacements& replacements) {
    if (node.num_outputs() != 1 || node.inputs.empty() ||
        !IsTransparent(node) || node.types[0].shape.NumElements().value() <= 0)
      return;
    Rewriter b(module, body, node);
    std::optional<Line> line;
    const Value whole = follower.Follow(b, node, line);
    if (whole && b.Replace(*whole.node(), {whole}, replacements).ok() && line)
      follower.Note(whole, *line);
  });
}

}  // namespace hoist
