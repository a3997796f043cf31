#include "hoist/vectorization/maps/loop_analysis.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/maps/carries.h"
#include "hoist/vectorization/maps/gradient_loops.h"

namespace hoist {
namespace {

using Role = Carry::Role;

// A second derivative has four loops.
constexpr int kLongestChainOfLoops = 4;

absl::StatusOr<Graph> Flattened(Module& module, const Node& loop,
                                std::string_view attr) {
  HOIST_ASSIGN_OR_RETURN(const Graph* function,
                         module.Instantiate(loop.Attr<FunctionRef>(attr)));
  return SpecializeAndFlatten(module, *function, loop.types);
}

// From any start.
bool CountsUp(const Node& loop, const Graph& body, int carry) {
  const Node& next = *SkipIdentities(body.results[carry]).node();
  const auto adds_one = [&](int side) {
    return ParameterOf(next.inputs[side]) == carry &&
           next.inputs[1 - side].type().Int() == 1;
  };
  return IsInteger(loop.types[carry].dtype) &&
         loop.types[carry].shape.rank() == 0 &&
         (next.Is("AddV2") || next.Is("Add")) && (adds_one(0) || adds_one(1));
}

bool Counts(const MapLoop& map, Value value) {
  return map.Has(value, Role::kCounter);
}

// Takes whatever is no counter and no invariant for one that gathers.
void GuessRoles(const Node& loop, MapLoop& map) {
  map.carries.resize(loop.num_inputs());
  for (int i = 0; i < loop.num_inputs(); ++i) {
    Role& role = map.carries[i].role;
    if (ParameterOf(map.body.results[i]) == i || loop.types[i].Ints())
      role = Role::kInvariant;
    if (loop.inputs[i].type().Int() == 0 && CountsUp(loop, map.body, i))
      role = Role::kCounter;
  }
}

// Whether `node` takes an index from a counter, alone or in a vector.
bool IndexesByCounter(const MapLoop& map, const Node& node) {
  if (!node.Is("StridedSlice") && !node.Is("GatherV2") &&
      !node.Is("TensorListGetItem") && !node.Is("TensorListSetItem"))
    return false;
  Value index = SkipIdentities(node.inputs[1]);
  if (index.node()->Is("Pack")) index = SkipIdentities(index.node()->inputs[0]);
  while (index.node()->IsOneOf({"Add", "AddV2", "Cast", "Sub"}))
    index = SkipIdentities(index.node()->inputs[0]);
  return Counts(map, index);
}

// Returns which carries count up. The body then takes one that does not start
// at 0 for a sum of ones, and computes its value from the row.
std::vector<bool> ShiftCounters(Module& module, const Node& loop,
                                MapLoop& map) {
  std::vector<bool> counts(loop.num_inputs());
  const auto row =
      std::ranges::find(map.carries, Role::kCounter, &Carry::role) -
      map.carries.begin();
  for (int i = 0; i < counts.size() && row < counts.size(); ++i) {
    counts[i] =
        map.carries[i].role != Role::kInvariant && CountsUp(loop, map.body, i);
    if (!counts[i] || map.carries[i].role == Role::kCounter) continue;
    Builder b(module, map.body, "counter");
    const Value own = map.body.parameters[i];
    const Value shifted = b.Add(b.Cast(map.body.parameters[row], own.dtype()),
                                map.AddInvariant(loop.inputs[i]));
    const Value next = b.Add(own, 1);
    counts[i] = b.status().ok();
    if (!counts[i]) continue;
    for (Node* node : map.body.nodes()) {
      if (node != next.node()) std::ranges::replace(node->inputs, own, shifted);
    }
    std::ranges::replace(map.body.results, own, shifted);
    map.body.results[i] = next;
  }
  return counts;
}

absl::Status FindLimits(Module& module, const std::vector<bool>& counts,
                        MapLoop& map) {
  absl::Status unknown = absl::UnimplementedError(
      "its condition does not compare a counter with a fixed limit");
  Graph& condition = map.limits;
  if (condition.results.size() != 1 || !EffectsOf(module, condition).is_pure())
    return unknown;
  Builder b(module, condition, "limit");
  std::vector<Node*> bounds;
  for (const Node* term : TermsOf(std::exchange(condition.results, {})[0])) {
    const int side = term->IsOneOf({"Less", "LessEqual"}) ? 0 : 1;
    if (side == 1 && !term->IsOneOf({"Greater", "GreaterEqual"}))
      return unknown;
    const Value counter = term->inputs[side];
    Value limit = term->inputs[1 - side];
    if (ParameterOf(counter) < 0 || !counts[ParameterOf(counter)] ||
        limit.rank() > 0)
      return unknown;
    bounds.push_back(limit.node());
    if (term->op->name.ends_with("Equal"))
      limit = b.Add(b.Cast(limit, DType::kInt64), 1);
    if (!Counts(map, counter))
      limit =
          b.Sub(b.Cast(limit, DType::kInt64), b.Cast(counter, DType::kInt64));
    condition.results.push_back(limit);
  }
  HOIST_RETURN_IF_ERROR(b.status());
  condition.control_outputs.clear();
  const std::vector<bool> needed = condition.Ancestors(bounds);
  for (int i = 0; i < condition.parameters.size(); ++i) {
    if (needed[i] && map.carries[i].role != Role::kInvariant) return unknown;
  }
  return bounds.empty() ? unknown : absl::OkStatus();
}

absl::StatusOr<MapLoop> Analyze(Module& module, const Graph& graph, Node& loop,
                                int depth) {
  if (depth == kLongestChainOfLoops)
    return absl::UnimplementedError("too many loops hand on lists to it");
  HOIST_ASSIGN_OR_RETURN(MapLoop map, OpenLoop(module, loop));
  const int nodes = map.body.size();
  const std::vector<bool> counts = ShiftCounters(module, loop, map);
  if (map.body.size() > nodes) HOIST_RETURN_IF_ERROR(map.Tidy(module));
  const absl::Status has_limits = FindLimits(module, counts, map);
  if (has_limits.ok()) {
    HOIST_RETURN_IF_ERROR(
        ReplacePops(module, graph, loop, map, [&](Node& producer) {
          return Analyze(module, graph, producer, depth + 1);
        }));
  }
  HOIST_RETURN_IF_ERROR(FindItems(module, map));
  HOIST_RETURN_IF_ERROR(has_limits);
  return map;
}

}  // namespace

absl::StatusOr<MapLoop> OpenLoop(Module& module, Node& loop) {
  if (!HasKnownArity(loop) || !HasAllInputs(loop))
    return absl::UnimplementedError("the number of its inputs is not known");
  MapLoop map{.inputs = {loop.inputs.begin(), loop.inputs.end()},
              .counted_by = &loop};
  HOIST_ASSIGN_OR_RETURN(map.body, Flattened(module, loop, "body"));
  HOIST_ASSIGN_OR_RETURN(map.limits, Flattened(module, loop, "cond"));
  if (DTypesOf(map.body.results) != DTypesOf(loop.inputs))
    return absl::InvalidArgumentError("its body does not return its carries");
  GuessRoles(loop, map);
  return map;
}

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

absl::StatusOr<MapLoop> AnalyzeLoop(Module& module, const Graph& graph,
                                    Node& loop) {
  return Analyze(module, graph, loop, 0);
}

bool WorksOnRows(Module& module, const Graph& graph, Node& loop) {
  const absl::StatusOr<MapLoop> map = AnalyzeLoop(module, graph, loop);
  if (!map.ok()) {
    // It may be the gradient of a map.
    return TakesListFromLoop(loop) &&
           std::ranges::any_of(loop.inputs, [&](Value input) {
             Node& source = *SkipIdentities(input).node();
             return IsInteger(input.dtype()) &&
                    KindOf(source) == NodeKind::kWhile &&
                    AnalyzeLoop(module, graph, source).ok();
           });
  }
  // A loop that writes state and returns no rows is one of training steps.
  return map->counted_by != &loop ||
         std::ranges::any_of(map->carries,
                             [](const Carry& carry) {
                               return carry.role == Role::kStore ||
                                      carry.role == Role::kPush;
                             }) ||
         (!EffectsOf(module, map->body).writes &&
          std::ranges::any_of(map->body.nodes(), [&](const Node* node) {
            return IndexesByCounter(*map, *node);
          }));
}

std::vector<int> KeepUsedParameters(Graph& function) {
  const std::vector<Value> all = std::exchange(function.parameters, {});
  const std::vector<bool> used = function.Needed();
  std::vector<int> positions;
  for (int i = 0; i < all.size(); ++i) {
    if (!used[all[i].node()->id]) continue;
    positions.push_back(i);
    function.parameters.push_back(all[i]);
  }
  function.Prune();
  return positions;
}

}  // namespace hoist
