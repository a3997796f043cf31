#include "hoist/compiler/clusters.h"

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hoist/compiler/rules/rules.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/rewriter.h"

namespace hoist::compiler {
namespace {

// Bounds the time that finding all clusters takes.
constexpr int kLargestCluster = 512;

bool IsReduction(const Node& node) {
  return TraitsOf(node).layout == Layout::kReduction;
}

// The rank at which a node lines up its operands.
int WorkingRank(const Node& node) {
  return IsReduction(node) ? node.inputs[0].rank() : node.types[0].shape.rank();
}

// Python's == on tensors gives a scalar where the shapes do not broadcast.
bool MayGiveScalar(const Node& node) {
  return node.op->FindAttr("incompatible_shape_error") != nullptr &&
         !node.Attr<bool>("incompatible_shape_error") &&
         !AlwaysBroadcast(node.inputs[0].shape(), node.inputs[1].shape());
}

bool WorksOnRows(const Node& node, int leading) {
  const OpTraits& traits = TraitsOf(node);
  if (traits.is_pointwise()) return !MayGiveScalar(node);
  const int rank = WorkingRank(node);
  if (rank != leading + 1) return false;
  if (!IsReduction(node)) return traits.Has(OpRole::kOnLastAxis);
  const std::optional<int64_t> axis = node.inputs[1].type().Int();
  return axis == -1 || axis == rank - 1;
}

bool CanJoin(Module& module, const Node& node, int leading) {
  if (node.num_outputs() != 1 || !node.control_inputs.empty() ||
      !TypeOf(node.types[0].dtype) || node.types[0].elements ||
      BuiltinRules().Find(node.op->name) == nullptr || !HasAllInputs(node) ||
      !WorksOnRows(node, leading) || !EffectsOf(module, node).is_pure() ||
      !MayRunOnCpu(node) || IsForXla(node) || HasGradientOverride(node))
    return false;
  const int row_rank = WorkingRank(node) - leading;
  return (row_rank == 0 || row_rank == 1) &&
         std::ranges::all_of(node.inputs, [&](Value input) {
           return TypeOf(input.dtype()) && input.rank() >= 0 &&
                  (row_rank == 0 || input.rank() == 0 ||
                   input.shape().dim(-1).value() > 0);
         });
}

// Whether the result of `node` would be computed again for each copy of it that
// broadcasting makes.
bool IsRepeated(const Node& node, const Node& root, int leading) {
  for (int axis = 0; axis < leading; ++axis) {
    if (node.types[0].shape.dim(axis) == 1 &&
        root.types[0].shape.dim(axis) != 1)
      return true;
  }
  return false;
}

// Whether some operand broadcasts, and is no scalar.
bool Broadcasts(const Cluster& cluster) {
  return std::ranges::any_of(cluster.nodes, [](const Node* node) {
    return std::ranges::any_of(node->inputs, [&](Value input) {
      return input.rank() > 0 && !input.shape().SameAs(node->types[0].shape);
    });
  });
}

class RowFunctionBuilder {
 public:
  RowFunctionBuilder(Module& module, int leading)
      : leading_(leading), b_(module, function_.graph) {}

  void Add(Node& node) {
    const int row_rank = WorkingRank(node) - leading_;
    std::vector<Value> inputs;
    for (const Value input : node.inputs) {
      inputs.push_back(IsReduction(node) && !inputs.empty()
                           ? b_.Constant(0, input.dtype())
                           : RowOf(input, row_rank));
    }
    const Value result = OpLike(b_, node, inputs);
    if (result) result.node()->name = node.name;
    function_.graph.results = {results_[&node] = result};
  }

  std::optional<RowFunction> Finish() && {
    if (!b_.status().ok()) return std::nullopt;
    return std::move(function_);
  }

 private:
  Value RowOf(Value value, int row_rank) {
    const Node& source = *value.node();
    if (results_.contains(&source)) return results_.at(&source);
    Value& row = inputs_[{value, row_rank}];
    if (row) return row;
    const bool varies = value.rank() > row_rank;
    if (source.Is("Const") && !source.is_named && value.rank() == 0 &&
        source.control_inputs.empty())
      return row = CopyNode(b_.module(), b_.graph(), source, {})->output(0);
    function_.inputs.push_back(value);
    function_.varies.push_back(varies);
    const Shape shape = row_rank == 0 || value.rank() == 0
                            ? Shape::Scalar()
                            : Shape::Vector(value.shape().dim(-1));
    return row = function_.graph.AddParameter(source.name,
                                              {value.dtype(), shape});
  }

  const int leading_;
  RowFunction function_;
  Builder b_;
  absl::flat_hash_map<const Node*, Value> results_;
  absl::flat_hash_map<std::pair<Value, int>, Value> inputs_;
};

}  // namespace

ClusterFinder::ClusterFinder(Module& module, const Uses& uses,
                             const std::vector<Node*>& order)
    : module_(module), uses_(uses), positions_(order.size()) {
  for (int i = 0; i < order.size(); ++i) positions_[order[i]->id] = i;
}

Cluster ClusterFinder::Grow(Node& root, int leading) const {
  Cluster cluster{.leading = leading};
  if (leading < 1 || !CanJoin(module_, root, leading)) return cluster;
  absl::flat_hash_set<const Node*> members;
  // The latest first, so that all the users of a node have been decided.
  std::map<int, Node*, std::greater<>> pending = {{positions_[root.id], &root}};
  while (!pending.empty() && members.size() < kLargestCluster) {
    Node& node = *pending.extract(pending.begin()).mapped();
    const auto takes_it_whole = [&](const Node* user) {
      return members.contains(user) &&
             WorkingRank(*user) == node.types[0].shape.rank();
    };
    if (&node != &root &&
        (!CanJoin(module_, node, leading) || node.device != root.device ||
         uses_.IsRoot(&node) || uses_.IsExposed(node.output(0)) ||
         IsRepeated(node, root, leading) ||
         !std::ranges::all_of(uses_.Consumers(&node), takes_it_whole)))
      continue;
    members.insert(&node);
    cluster.nodes.push_back(&node);
    for (const Value input : node.inputs)
      pending[positions_[input.node()->id]] = input.node();
  }
  std::ranges::reverse(cluster.nodes);
  return cluster;
}

Cluster ClusterFinder::At(Node& root) const {
  if (root.num_outputs() != 1) return {};
  const Shape& shape = root.types[0].shape;
  Cluster of_elements = Grow(root, shape.rank());
  Cluster of_vectors = Grow(root, shape.rank() - 1);
  if (of_vectors.nodes.size() != of_elements.nodes.size())
    return of_vectors.nodes.size() > of_elements.nodes.size() ? of_vectors
                                                              : of_elements;
  return Broadcasts(of_elements) && !module_.costs().StagesRuns(shape.dim(-1))
             ? of_vectors
             : of_elements;
}

std::optional<RowFunction> ForOneRow(Module& module, const Cluster& cluster) {
  RowFunctionBuilder builder(module, cluster.leading);
  for (Node* node : cluster.nodes) builder.Add(*node);
  return std::move(builder).Finish();
}

}  // namespace hoist::compiler
