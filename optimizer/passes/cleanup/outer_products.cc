// Reduces the outer products of a batch without building them. The gradient of
// a dense layer for one example is such a product.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/shape.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/optimizer/passes/cleanup/anticipate.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

// A tensor whose row r holds left[r, i] * right[r, j] in order, times the
// scales.
struct OuterProduct {
  // Each has the rows along axis 0, and at most one more size that is not 1.
  Value left;
  Value right;
  // The Mul and RealDiv nodes that scale whole rows, each with its factor.
  std::vector<std::pair<const Node*, Value>> scales;
  // What the nodes on the way waited for.
  std::vector<Node*> controls;
};

bool IsOuterEinsum(const std::string& e) {
  return e.size() == 10 && e[1] != e[4] && e[0] != e[1] && e[0] != e[4] &&
         e == std::string{e[0], e[1], ',',  e[0], e[4],
                          '-',  '>',  e[0], e[1], e[4]};
}

std::optional<OuterProduct> AsProduct(const CostModel& costs,
                                      const Node& node) {
  if (node.num_inputs() != 2 || node.types[0].shape.rank() != 3 ||
      !IsTransparent(node))
    return std::nullopt;
  Value left = node.inputs[0];
  Value right = node.inputs[1];
  if (node.Is("Mul") && left.shape().dim(2) != 1) std::swap(left, right);
  const Shape& a = left.shape();
  const Shape& b = right.shape();
  const bool is_outer =
      node.Is("Einsum")
          ? IsOuterEinsum(node.Attr<std::string>("equation"))
          : (node.Is("BatchMatMulV2") || node.Is("Mul")) && a.rank() == 3 &&
                b.rank() == 3 && a.dim(node.Attr<bool>("adj_x") ? 1 : 2) == 1 &&
                b.dim(node.Attr<bool>("adj_y") ? 2 : 1) == 1;
  const Dim size = node.types[0].shape.Row().NumElements();
  if (!is_outer || !a.dim(0).SameAs(b.dim(0)) ||
      !costs.FactorsOuterProduct(size))
    return std::nullopt;
  return OuterProduct{left, right};
}

// Whether `factor` has one number for each row of `x`, or one for all.
bool ScalesRows(Value factor, Value x) {
  return factor.rank() == 0 || (factor.rank() == x.rank() &&
                                factor.shape().Row().NumElements() == 1 &&
                                factor.shape().dim(0).SameAs(x.shape().dim(0)));
}

class Factorizer {
 public:
  Factorizer(const PassContext& context, Graph& graph)
      : context_(context), graph_(graph) {}

  bool Run() {
    bool changed = false;
    for (int id = 0, size = graph_.size(); id < size; ++id)
      changed |= Rewrite(*graph_.nodes()[id]);
    if (!changed) return false;
    for (Node* node : graph_.nodes()) WaitForFactors(*node);
    PruneGenerated(context_.module, graph_);
    return true;
  }

  // Whoever takes such a result may sum it, and then it is never built.
  bool DropProductsFromResults() {
    return std::erase_if(graph_.results,
                         [&](Value x) { return Match(x).has_value(); }) > 0 &&
           graph_.Prune();
  }

 private:
  // Unlike the other clean-ups, this also looks at what the user does with the
  // results of a map.
  bool MayBypass(const Node& node) const {
    return !HasGradientOverride(node) &&
           (node.generated || !graph_.name.empty() ||
            !context_.preserved.named.contains(node.name));
  }

  std::optional<OuterProduct> Match(Value x) const {
    constexpr int kMaxSteps = 16;
    OuterProduct passed;
    for (int step = 0; step < kMaxSteps && x.rank() > 1 && MayBypass(*x.node());
         ++step) {
      const Node& node = *x.node();
      if (const std::optional<OuterProduct> product =
              AsProduct(context_.module.costs(), node)) {
        return OuterProduct{product->left, product->right, passed.scales,
                            passed.controls};
      }
      passed.controls.insert(passed.controls.end(), node.control_inputs.begin(),
                             node.control_inputs.end());
      if (node.Is("Identity") || node.Is("IdentityN")) {
        x = node.inputs[x.index()];
      } else if ((IsReshape(node) || node.Is("Reshape")) &&
                 node.inputs[0].shape().dim(0).SameAs(x.shape().dim(0))) {
        x = node.inputs[0];
      } else if (node.Is("Mul") || node.Is("RealDiv")) {
        const int side =
            node.Is("Mul") && !ScalesRows(node.inputs[1], node.inputs[0]) ? 1
                                                                          : 0;
        x = node.inputs[side];
        if (!ScalesRows(node.inputs[1 - side], x)) break;
        passed.scales.emplace_back(&node, node.inputs[1 - side]);
      } else {
        break;
      }
    }
    return std::nullopt;
  }

  // The two factors as matrices of `dtype`, with the scales in the first.
  static std::pair<Value, Value> Factors(Builder& b,
                                         const OuterProduct& product,
                                         DType dtype) {
    const auto matrix = [&](Value x) {
      return b.Cast(
          x.rank() == 2 ? x : b.Squeeze(x, {x.shape().dim(1) == 1 ? 1 : 2}),
          dtype);
    };
    Value left = matrix(product.left);
    for (const auto& [node, factor] : product.scales)
      left = b.Op(node->op->name,
                  {left, b.Cast(b.Reshape(factor, {-1, 1}), dtype)});
    return {left, matrix(product.right)};
  }

  // The squares of a product may fit in a float where those of a factor do not.
  static Value RowNorms(Builder& b, const Node& node,
                        const OuterProduct& product) {
    if (node.types[0].dtype != DType::kFloat) return {};
    const auto [left, right] = Factors(b, product, DType::kDouble);
    const auto squares = [&](Value x) {
      return b.Op("Sum", {b.Op("Square", {x}), 1});
    };
    const Value of_right = squares(right);
    const Value sum = b.Mul(squares(left), of_right);
    return b.Cast(node.Is("Sum") ? sum : b.Op("Sqrt", {sum}), DType::kFloat);
  }

  static Value BatchSum(Builder& b, const Node& node,
                        const OuterProduct& product, bool of_squares) {
    const DType dtype = node.types[0].dtype;
    if (dtype != DType::kFloat && dtype != DType::kDouble) return {};
    auto [left, right] = Factors(b, product, dtype);
    if (of_squares) {
      left = b.Op("Square", {left});
      right = b.Op("Square", {right});
    }
    const Value sum = b.Op("MatMul", {left, right}, {{"transpose_a", true}});
    return node.Is("Sum")
               ? sum
               : b.Op("RealDiv", {sum, b.Cast(b.DimOf(right, 0), dtype)});
  }

  // What `x` is the square of, or null.
  Value RootOf(Value x) const {
    const Node& square = *x.node();
    const bool squares =
        square.Is("Square") ||
        (square.Is("Pow") && ConstantNumber(square.inputs[1]) == 2) ||
        (square.Is("Mul") && square.inputs[0] == square.inputs[1]);
    return squares && square.control_inputs.empty() && MayBypass(square)
               ? square.inputs[0]
               : Value();
  }

  // What `node` sums the squares of, or null.
  Value Squared(const Node& node) const {
    if (node.Is("EuclideanNorm")) return node.inputs[0];
    return node.Is("Sum") ? RootOf(node.inputs[0]) : Value();
  }

  // The dot product of two outer products is that of their left factors times
  // that of their right ones.
  bool RewriteGram(Node& node) {
    Value other = node.inputs[1];
    const Node& turn = *other.node();
    if (!node.Attr<bool>("transpose_b")) {
      if (!turn.Is("Transpose") || !MayBypass(turn) ||
          !turn.control_inputs.empty() ||
          turn.inputs[1].type().Ints() != std::vector<int64_t>{1, 0})
        return false;
      other = turn.inputs[0];
    }
    const DType dtype = node.types[0].dtype;
    const std::optional<OuterProduct> x = Match(node.inputs[0]);
    const std::optional<OuterProduct> y = Match(other);
    if (!x || !y || node.Attr<bool>("transpose_a") || !IsFloating(dtype) ||
        !x->left.shape().Row().NumElements().SameAs(
            y->left.shape().Row().NumElements()))
      return false;
    Rewriter b(context_.module, graph_, node);
    const auto [x_left, x_right] = Factors(b, *x, dtype);
    const auto [y_left, y_right] = Factors(b, *y, dtype);
    const AttrMap turned = {{"transpose_b", true}};
    const Value dots = b.Mul(b.Op("MatMul", {x_left, y_left}, turned),
                             b.Op("MatMul", {x_right, y_right}, turned));
    std::vector<Node*> controls = x->controls;
    controls.insert(controls.end(), y->controls.begin(), y->controls.end());
    return b.Forward({dots}, controls).ok();
  }

  bool Rewrite(Node& node) {
    if (node.num_inputs() != 2 || HasGradientOverride(node)) return false;
    if (node.Is("MatMul")) return RewriteGram(node);
    if (!node.Is("Sum") && !node.Is("Mean") && !node.Is("EuclideanNorm"))
      return false;
    const Shape& shape = node.inputs[0].shape();
    std::vector<int> axes;
    for (const int64_t axis :
         node.inputs[1].type().Ints().value_or(std::vector<int64_t>()))
      axes.push_back(shape.Axis(axis).value_or(-1));
    std::ranges::sort(axes);
    const bool over_batch = axes == std::vector{0} && !node.Is("EuclideanNorm");
    const bool within_rows =
        shape.rank() > 1 &&
        std::ranges::equal(axes, std::views::iota(1, shape.rank()));
    const Value root = RootOf(node.inputs[0]);
    const Value x = over_batch    ? (root ? root : node.inputs[0])
                    : within_rows ? Squared(node)
                                  : Value();
    const std::optional<OuterProduct> product = Match(x);
    if (!product) return false;

    Rewriter b(context_.module, graph_, node);
    const Value result =
        ReshapeTo(b,
                  over_batch ? BatchSum(b, node, *product, x == root)
                             : RowNorms(b, node, *product),
                  node.types[0].shape);
    return result && b.Forward({result}, product->controls).ok();
  }

  // The end of a map waits for its results, which would keep a product alive.
  void WaitForFactors(Node& node) const {
    for (size_t i = 0; i < node.control_inputs.size(); ++i) {
      Node& awaited = *node.control_inputs[i];
      const std::optional<OuterProduct> product =
          (awaited.generated || awaited.Is("Identity")) &&
                  awaited.num_outputs() == 1
              ? Match(awaited.output(0))
              : std::nullopt;
      if (!product || product->left.node()->is_parameter() ||
          product->right.node()->is_parameter())
        continue;
      node.control_inputs[i] = product->left.node();
      node.control_inputs.push_back(product->right.node());
      for (Node* control : product->controls) {
        if (std::ranges::count(node.control_inputs, control) == 0)
          node.control_inputs.push_back(control);
      }
      for (const auto& [scale, factor] : product->scales) {
        if (!factor.node()->is_parameter())
          node.control_inputs.push_back(factor.node());
      }
    }
  }

  const PassContext& context_;
  Graph& graph_;
};

}  // namespace

bool AnticipateOuterProducts(const PassContext& context, Graph& graph) {
  Factorizer factorizer(context, graph);
  const bool dropped = factorizer.DropProductsFromResults();
  return factorizer.Run() || dropped;
}

absl::StatusOr<bool> FactorOuterProducts(PassContext& context) {
  return OnRewrittenGraphs(context.module, [&](Graph& graph) {
    return !HasFrames(graph) && Factorizer(context, graph).Run();
  });
}

}  // namespace hoist
