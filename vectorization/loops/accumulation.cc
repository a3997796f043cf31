#include "hoist/vectorization/loops/accumulation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/conversion/speculation.h"

namespace hoist {
namespace {

// The truth value that output `output` has whenever `node` takes its branch
// `side`, if that is certain.
std::optional<bool> TruthIn(const Node& node, int side, const Graph& branch,
                            int output) {
  const Value result = branch.results[output];
  if (result.dtype() != DType::kBool || result.rank() != 0) return std::nullopt;
  if (const std::optional<int64_t> known = result.type().Int())
    return *known != 0;
  const int parameter = ParameterOf(result);
  if (KindOf(node) == NodeKind::kIf && parameter >= 0 &&
      SkipIdentities(node.inputs[parameter + 1]) ==
          SkipIdentities(node.inputs[0]))
    return side == 0;
  return std::nullopt;
}

// Finds where a function or a node puts what has been accumulated so far.
class Follower {
 public:
  // In the place of a position.
  static constexpr int kUnused = -1;
  static constexpr int kOtherUse = -2;

  explicit Follower(Module& module) : module_(module) {}

  std::string_view reduction() const { return reduction_; }

  int ResultOf(const Graph& function, int parameter, int depth) {
    absl::flat_hash_set<Value> held = {function.parameters[parameter]};
    for (Node* node : function.nodes()) {
      std::vector<int> own;
      for (int i = 0; i < node->num_inputs(); ++i) {
        if (held.contains(node->inputs[i])) own.push_back(i);
      }
      if (own.empty()) continue;
      const int output = OutputOf(*node, own, depth);
      if (output < 0) return kOtherUse;
      held.insert(node->output(output));
    }
    const auto is_held = [&](Value result) { return held.contains(result); };
    const auto count = std::ranges::count_if(function.results, is_held);
    if (count != 1) return count == 0 ? kUnused : kOtherUse;
    return static_cast<int>(std::ranges::find_if(function.results, is_held) -
                            function.results.begin());
  }

 private:
  bool Adopt(std::string_view reduction) {
    if (reduction_.empty()) reduction_ = reduction;
    return !reduction.empty() && reduction == reduction_;
  }

  // A flag that is set for good is combined with one that decides alone.
  bool AdoptSetting(std::optional<bool> truth) {
    return truth && Adopt(*truth ? "Any" : "All");
  }

  // The inputs `own` of the node are held.
  int OutputOf(const Node& node, const std::vector<int>& own, int depth) {
    constexpr int kDeepest = 8;
    if (depth == kDeepest || HasGradientOverride(node)) return kOtherUse;
    if (KindOf(node) == NodeKind::kIf || KindOf(node) == NodeKind::kCase)
      return OutputOfBranches(node, own, depth);
    if (node.IsOneOf({"Select", "SelectV2"}))
      return Selects(node, own) ? 0 : kOtherUse;
    if (own.size() != 1) return kOtherUse;
    if (KindOf(node) == NodeKind::kWhile)
      return GoesOnIn(node, own[0], depth) ? own[0] : kOtherUse;
    if (node.IsOneOf({"TensorScatterAdd", "TensorScatterSub"}))
      return own[0] == 0 && Adopt("Sum") ? 0 : kOtherUse;
    const bool is_ordered =
        node.IsOneOf({"ConcatV2", "Maximum", "Minimum", "Sub"});
    return node.Is("Identity") ||
                   (Adopt(ReductionFor(node)) && (own[0] == 0 || !is_ordered))
               ? 0
               : kOtherUse;
  }

  bool Selects(const Node& node, const std::vector<int>& own) {
    if (own.size() != 1 || own[0] == 0) return own == std::vector{1, 2};
    const Value other = node.inputs[3 - own[0]];
    return other.dtype() == DType::kBool && other.type().Int() &&
           AdoptSetting(other.type().Int() != 0);
  }

  // Whether an inner loop only adds to `carry`. One that appends would be given
  // another shape than it declares.
  bool GoesOnIn(const Node& loop, int carry, int depth) {
    const absl::StatusOr<Graph> cond = SpecializeCallee(module_, loop, "cond");
    const absl::StatusOr<Graph> body = SpecializeCallee(module_, loop, "body");
    return cond.ok() && body.ok() && !Needed(*cond)[carry] &&
           ResultOf(*body, carry, depth + 1) == carry &&
           reduction_ != kAppending;
  }

  int OutputOfBranches(const Node& node, const std::vector<int>& own,
                       int depth) {
    const std::vector<Graph> branches = SpecializeBranches(module_, node);
    if (own[0] == 0) return ShortCircuits(node, own, branches) ? 0 : kOtherUse;
    if (own.size() != 1) return kOtherUse;
    std::vector<int> results;
    results.reserve(branches.size());
    for (const Graph& branch : branches)
      results.push_back(ResultOf(branch, own[0] - 1, depth + 1));
    const int output = results.empty() ? kOtherUse : std::ranges::max(results);
    for (int side = 0; side < results.size() && output >= 0; ++side) {
      if (results[side] != output &&
          (results[side] != kUnused ||
           !AdoptSetting(TruthIn(node, side, branches[side], output))))
        return kOtherUse;
    }
    return output;
  }

  // Whether the node is Python's `held or x`, or `held and x`.
  bool ShortCircuits(const Node& node, const std::vector<int>& own,
                     const std::vector<Graph>& branches) {
    const auto is_predicate = [&](int input) {
      return SkipIdentities(node.inputs[input]) ==
             SkipIdentities(node.inputs[0]);
    };
    if (KindOf(node) != NodeKind::kIf || branches.size() != 2 ||
        node.num_outputs() != 1 || !std::ranges::all_of(own, is_predicate) ||
        !EffectsOf(module_, node).is_pure())
      return false;
    for (const int side : {0, 1}) {
      if (TruthIn(node, side, branches[side], 0) == (side == 0))
        return MayRunForAllRows(module_.costs(), branches[1 - side]) &&
               AdoptSetting(side == 0);
    }
    return false;
  }

  Module& module_;
  std::string_view reduction_;
};

}  // namespace

std::string_view ReductionFor(const Node& node) {
  constexpr std::pair<std::string_view, std::string_view> kReductions[] = {
      {"Add", "Sum"},        {"AddN", "Sum"},      {"AddV2", "Sum"},
      {"LogicalAnd", "All"}, {"LogicalOr", "Any"}, {"Maximum", "Max"},
      {"Minimum", "Min"},    {"Mul", "Prod"},      {"Sub", "Sum"}};
  if (HasGradientOverride(node)) return "";
  if (node.Is("ConcatV2")) {
    const std::optional<int64_t> axis = node.inputs.back().type().Int();
    return axis && node.types[0].shape.Axis(*axis) == 0 ? kAppending : "";
  }
  for (const auto& [op, reduction] : kReductions) {
    if (node.Is(op)) return reduction;
  }
  return "";
}

std::string_view AccumulationOf(Module& module, const Graph& body, int carry) {
  Follower follower(module);
  return follower.ResultOf(body, carry, 0) == carry ? follower.reduction() : "";
}

}  // namespace hoist
