#include "hoist/vectorization/loops/counters.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"

namespace hoist {
namespace {

// Nothing that is computed from such numbers overflows.
std::optional<int64_t> IfSmall(std::optional<int64_t> number) {
  constexpr int64_t kLargest = int64_t{1} << 30;
  return number > -kLargest && number < kLargest ? number : std::nullopt;
}

// 1 for a sum of two integer scalars, -1 for their difference, or else 0.
int SignOf(const Node& node) {
  if (!node.IsOneOf({"Add", "AddV2", "Sub"}) ||
      !IsInteger(node.types[0].dtype) || node.types[0].shape.rank() != 0)
    return 0;
  return node.Is("Sub") ? -1 : 1;
}

// A value that is `first` in iteration 0, and then grows by `step` in each.
struct Progression {
  std::optional<int64_t> step;
  std::optional<int64_t> first;
};

// For each node of the body or the condition.
std::vector<Progression> ProgressionsOf(const MapLoop& map, const Steps& steps,
                                        const Graph& function) {
  std::vector<Progression> all(function.size());
  const auto of = [&](Value x) { return all[x.node()->id]; };
  for (const Node* node : function.nodes()) {
    auto& [step, first] = all[node->id];
    if (node->is_parameter()) {
      if (node->id >= steps.size()) continue;
      step = steps[node->id];
      first = IfSmall(map.inputs[node->id].type().Int());
    } else if (node->Is("Identity") ||
               (node->Is("Cast") && node->types[0].dtype == DType::kInt64)) {
      all[node->id] = of(node->inputs[0]);
    } else if (const int sign = SignOf(*node)) {
      const auto combined = [&](auto x, auto y) {
        return x && y ? IfSmall(*x + sign * *y) : std::nullopt;
      };
      const Progression x = of(node->inputs[0]);
      const Progression y = of(node->inputs[1]);
      all[node->id] = {combined(x.step, y.step), combined(x.first, y.first)};
    } else if (std::ranges::all_of(node->inputs,
                                   [&](Value x) { return of(x).step == 0; })) {
      step = 0;
      if (node->num_outputs() == 1) first = IfSmall(node->types[0].Int());
    }
  }
  return all;
}

// The nodes that must all be true for `condition` to be.
std::vector<const Node*> TermsOf(Value condition) {
  std::vector<Value> pending = {condition};
  std::vector<const Node*> terms;
  absl::flat_hash_set<Value> seen;
  while (!pending.empty()) {
    const Value term = SkipIdentities(pending.back());
    pending.pop_back();
    const Node& node = *term.node();
    if (!seen.insert(term).second ||
        (term.rank() == 0 && term.type().Int() == 1))
      continue;
    if (node.Is("LogicalAnd") || node.Is("Squeeze")) {
      pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    } else {
      terms.push_back(&node);
    }
  }
  return terms;
}

// For how many iterations `term` holds, from its operands in the first; or
// null.
Value LimitOf(Builder& b, const Node& term,
              const std::vector<Progression>& progressions) {
  const bool is_less = term.IsOneOf({"Less", "LessEqual"});
  if (!is_less && !term.IsOneOf({"Greater", "GreaterEqual"})) return {};
  const Value low = term.inputs[is_less ? 0 : 1];
  const Value high = term.inputs[is_less ? 1 : 0];
  const Progression& rise = progressions[low.node()->id];
  const Progression& retreat = progressions[high.node()->id];
  if (!rise.step || !retreat.step || *rise.step <= *retreat.step ||
      !IsInteger(low.dtype()) || low.rank() > 0 || high.rank() > 0)
    return {};
  const int64_t pace = *rise.step - *retreat.step;
  const bool is_strict = term.IsOneOf({"Less", "Greater"});
  if (is_strict && pace == 1 && rise.first == 0) return high;
  const Value gap =
      b.Sub(b.Cast(high, DType::kInt64), b.Cast(low, DType::kInt64));
  const Value rounded = b.Add(gap, is_strict ? pace - 1 : pace);
  return pace == 1 ? rounded : b.Op("FloorDiv", {rounded, pace});
}

}  // namespace

std::optional<int64_t> StepOf(const Graph& body, int carry) {
  const Node& next = *SkipIdentities(body.results[carry]).node();
  const int sign = SignOf(next);
  if (sign == 0) return std::nullopt;
  const int own = sign > 0 && ParameterOf(next.inputs[1]) == carry ? 1 : 0;
  const int64_t amount = IfSmall(next.inputs[1 - own].type().Int()).value_or(0);
  if (ParameterOf(next.inputs[own]) != carry || amount == 0)
    return std::nullopt;
  return sign * amount;
}

Steps StepsOf(const MapLoop& map) {
  Steps steps;
  for (int i = 0; i < map.carries.size(); ++i) {
    std::optional<int64_t>& step = steps.emplace_back(StepOf(map.body, i));
    if (map.carries[i].role == Carry::Role::kInvariant) step = 0;
    // That is how Hoist's own loops say that they are no maps.
    if (step && *step < 0 && IsBuilt(*map.counted_by)) step.reset();
  }
  return steps;
}

absl::Status FindLimits(Module& module, const MapLoop& map, const Steps& steps,
                        Graph& condition) {
  absl::Status unknown = absl::UnimplementedError(
      "its condition does not compare a counter with a fixed limit");
  if (condition.results.size() != 1 || !EffectsOf(module, condition).is_pure())
    return unknown;
  const std::vector<Progression> progressions =
      ProgressionsOf(map, steps, condition);
  Builder b(module, condition, "limit");
  for (const Node* term : TermsOf(std::exchange(condition.results, {})[0])) {
    if (!condition.results.emplace_back(LimitOf(b, *term, progressions)))
      return unknown;
  }
  condition.control_outputs.clear();
  return condition.results.empty() ? unknown : absl::OkStatus();
}

absl::Status DeriveCounters(Module& module, const Steps& steps, MapLoop& map) {
  if (map.FirstCounter() < 0) return absl::OkStatus();
  const Value row = map.body.parameters[map.FirstCounter()];
  const std::vector<Progression> progressions =
      ProgressionsOf(map, steps, map.body);
  Builder b(module, map.body, "counter");
  absl::flat_hash_map<Value, Value> successors;
  for (int id = 0; id < progressions.size(); ++id) {
    Node& node = *map.body.nodes()[id];
    // Such as `i - 1`, where i starts at 1.
    if (SignOf(node) != 0 && node.control_inputs.empty() &&
        progressions[id].step == 1 && progressions[id].first == 0 &&
        node.types[0].dtype == row.dtype())
      successors[node.output(0)] = row;
  }
  std::vector<int> derived;
  for (int i = 0; i < steps.size(); ++i) {
    if (steps[i].value_or(0) == 0 || !map.carries[i].gathers()) continue;
    const Value own = map.body.parameters[i];
    successors[own] = b.Add(b.Mul(b.Cast(row, own.dtype()), *steps[i]),
                            map.AddInvariant(map.inputs[i]));
    derived.push_back(i);
  }
  HOIST_RETURN_IF_ERROR(b.status());
  if (successors.empty()) return absl::OkStatus();
  HOIST_RETURN_IF_ERROR(map.Tidy(module, successors));
  for (const int i : derived)
    map.body.results[i] = b.Add(map.body.parameters[i], *steps[i]);
  return b.status();
}

}  // namespace hoist
