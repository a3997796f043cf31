#include "hoist/vectorization/loops/loop_analysis.h"

#include <algorithm>
#include <utility>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/loops/carries.h"
#include "hoist/vectorization/loops/counters.h"
#include "hoist/vectorization/loops/gradient_loops.h"

namespace hoist {
namespace {

using Role = Carry::Role;

// A second derivative has four loops.
constexpr int kLongestChainOfLoops = 4;

// Takes whatever is no counter and no invariant for one that gathers.
void GuessRoles(const Node& loop, MapLoop& map) {
  map.carries.resize(loop.num_inputs());
  for (int i = 0; i < loop.num_inputs(); ++i) {
    Role& role = map.carries[i].role;
    if (ParameterOf(map.body.results[i]) == i || loop.types[i].Ints())
      role = Role::kInvariant;
    if (loop.inputs[i].type().Int() == 0 && StepOf(map.body, i) == 1)
      role = Role::kCounter;
  }
}

// What `index` is computed from, if it is one number or the start of a slice.
Value BaseOf(Value index) {
  index = SkipIdentities(index);
  while (index.node()->IsOneOf({"Add", "AddV2", "Cast", "Mul", "Pack", "Sub"}))
    index = SkipIdentities(index.node()->inputs[0]);
  return index;
}

// Whether `body`, or a loop in it, takes an index from its parameter `counter`.
bool IndexesBy(Module& module, const Graph& body, int counter, int depth = 0) {
  constexpr int kDeepest = 3;
  return std::ranges::any_of(body.nodes(), [&](const Node* node) {
    if (node->IsOneOf({"GatherV2", "StridedSlice", "TensorListGetItem",
                       "TensorListSetItem"}))
      return ParameterOf(BaseOf(node->inputs[1])) == counter;
    if (KindOf(*node) != NodeKind::kWhile || depth == kDeepest) return false;
    for (int i = 0; i < node->num_inputs(); ++i) {
      if (ParameterOf(BaseOf(node->inputs[i])) != counter) continue;
      const absl::StatusOr<Graph> inner =
          SpecializeCallee(module, *node, "body");
      if (inner.ok() && IndexesBy(module, *inner, i, depth + 1)) return true;
    }
    return false;
  });
}

bool IndexesByCounter(Module& module, const MapLoop& map) {
  return std::ranges::any_of(map.body.parameters, [&](Value parameter) {
    return map.Has(parameter, Role::kCounter) &&
           IndexesBy(module, map.body, ParameterOf(parameter));
  });
}

absl::StatusOr<MapLoop> Analyze(Module& module, const Graph& graph, Node& loop,
                                int depth) {
  if (depth == kLongestChainOfLoops)
    return absl::UnimplementedError("too many loops hand on lists to it");
  HOIST_ASSIGN_OR_RETURN(MapLoop map, OpenLoop(module, loop));
  const Steps steps = StepsOf(map);
  const absl::Status has_limits = FindLimits(module, map, steps, map.limits);
  HOIST_RETURN_IF_ERROR(DeriveCounters(module, steps, map));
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
  HOIST_ASSIGN_OR_RETURN(map.body, SpecializeCallee(module, loop, "body"));
  HOIST_ASSIGN_OR_RETURN(map.limits, SpecializeCallee(module, loop, "cond"));
  if (DTypesOf(map.body.results) != DTypesOf(loop.inputs))
    return absl::InvalidArgumentError("its body does not return its carries");
  GuessRoles(loop, map);
  return map;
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
          IndexesByCounter(module, *map));
}

std::vector<int> KeepUsedParameters(Graph& function) {
  const std::vector<Value> all = std::exchange(function.parameters, {});
  const std::vector<bool> used = Needed(function);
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
