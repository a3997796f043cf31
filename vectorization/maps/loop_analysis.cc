#include "hoist/vectorization/maps/loop_analysis.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

using Role = MapLoop::Role;

absl::StatusOr<Graph> Flattened(Module& module, const Node& loop,
                                std::string_view attr) {
  HOIST_ASSIGN_OR_RETURN(const Graph* function,
                         module.Instantiate(loop.Attr<FunctionRef>(attr)));
  return SpecializeAndFlatten(module, *function, loop.types);
}

bool IsCounter(const Node& loop, const Graph& body, int carry) {
  const Node& next = *SkipIdentities(body.results[carry]).node();
  const auto adds_one = [&](int side) {
    return ParameterOf(next.inputs[side]) == carry &&
           next.inputs[1 - side].type().Int() == 1;
  };
  return IsInteger(loop.types[carry].dtype) &&
         loop.types[carry].shape.rank() == 0 &&
         loop.inputs[carry].type().Int() == 0 &&
         (next.Is("AddV2") || next.Is("Add")) && (adds_one(0) || adds_one(1));
}

bool Counts(const MapLoop& map, Value value) {
  const int carry = ParameterOf(value);
  return carry >= 0 && map.roles[carry] == Role::kCounter;
}

// Takes whatever is no counter and no invariant for an output.
void GuessRoles(const Node& loop, MapLoop& map) {
  map.roles.assign(loop.num_inputs(), Role::kOutput);
  for (int i = 0; i < loop.num_inputs(); ++i) {
    if (ParameterOf(map.body.results[i]) == i || loop.types[i].Ints())
      map.roles[i] = Role::kInvariant;
    if (IsCounter(loop, map.body, i)) map.roles[i] = Role::kCounter;
  }
}

// Whether the carry only gathers: `update` is all that uses it.
bool OnlyGathers(const Graph& body, int carry, const Node& update) {
  return std::ranges::all_of(body.nodes(), [&](const Node* node) {
    return node == &update || node->Is("Identity") ||
           std::ranges::count(node->inputs, carry, ParameterOf) == 0;
  });
}

// Whether `node` takes an index from a counter, alone or in a vector.
bool IndexesByCounter(const MapLoop& map, const Node& node) {
  if (!node.Is("StridedSlice") && !node.Is("GatherV2") &&
      !node.Is("TensorListGetItem") && !node.Is("TensorListSetItem"))
    return false;
  const Node& index = *SkipIdentities(node.inputs[1]).node();
  return Counts(map, index.Is("Pack") ? index.inputs[0] : node.inputs[1]);
}

absl::Status FindOutputs(MapLoop& map) {
  const int count = static_cast<int>(map.roles.size());
  map.grows.resize(count);
  for (int i = 0; i < count; ++i) {
    if (map.roles[i] != Role::kOutput) continue;
    const Node& store = *SkipIdentities(map.body.results[i]).node();
    if (store.Is("TensorListPushBack")) {
      return Stays("it saves values for a gradient that the same graph takes",
                   "Use hoist.vectorized_map there, or put the tape outside "
                   "of the function.");
    }
    if (!store.Is("TensorListSetItem") || ParameterOf(store.inputs[0]) != i ||
        !Counts(map, store.inputs[1])) {
      return Stays(
          absl::StrCat("it carries state from one iteration to the next, in '",
                       store.name, "' (", store.op->name, ")"),
          "If that only gathers results, return them from a tf.map_fn, and "
          "combine them afterwards.");
    }
    map.body.results[i] = store.inputs[2];
    map.grows[i] = store.Attr<bool>("resize_if_index_out_of_bounds");
  }
  return absl::OkStatus();
}

absl::Status FindLimits(Module& module, MapLoop& map) {
  absl::Status unknown = absl::UnimplementedError(
      "its condition does not compare a counter from 0 with a fixed limit");
  Graph& condition = map.limits;
  if (condition.results.size() != 1 || !EffectsOf(module, condition).is_pure())
    return unknown;
  std::vector<Value> terms = std::exchange(condition.results, {});
  absl::flat_hash_set<Value> seen;
  while (!terms.empty()) {
    const Value term = SkipIdentities(terms.back());
    terms.pop_back();
    const Node& node = *term.node();
    if (!seen.insert(term).second ||
        (term.rank() == 0 && term.type().Int() == 1))
      continue;
    const int counter = node.Is("Less") ? 0 : 1;
    if (node.Is("LogicalAnd") || node.Is("Squeeze")) {
      terms.insert(terms.end(), node.inputs.begin(), node.inputs.end());
    } else if ((node.Is("Less") || node.Is("Greater")) &&
               Counts(map, node.inputs[counter]) &&
               node.inputs[1 - counter].rank() <= 0) {
      condition.results.push_back(node.inputs[1 - counter]);
    } else {
      return unknown;
    }
  }
  condition.control_outputs.clear();
  std::vector<Node*> limits;
  limits.reserve(condition.results.size());
  for (const Value limit : condition.results) limits.push_back(limit.node());
  const std::vector<bool> needed = condition.Ancestors(limits);
  for (int i = 0; i < map.roles.size(); ++i) {
    if (needed[i] && map.roles[i] != Role::kInvariant) return unknown;
  }
  return limits.empty() ? unknown : absl::OkStatus();
}

absl::StatusOr<MapLoop> Open(Module& module, const Node& loop) {
  if (!HasKnownArity(loop) || !HasAllInputs(loop))
    return absl::UnimplementedError("the number of its inputs is not known");
  MapLoop map;
  HOIST_ASSIGN_OR_RETURN(map.body, Flattened(module, loop, "body"));
  HOIST_ASSIGN_OR_RETURN(map.limits, Flattened(module, loop, "cond"));
  if (DTypesOf(map.body.results) != DTypesOf(loop.inputs))
    return absl::InvalidArgumentError("its body does not return its carries");
  GuessRoles(loop, map);
  return map;
}

}  // namespace

absl::StatusOr<MapLoop> AnalyzeLoop(Module& module, const Node& loop) {
  HOIST_ASSIGN_OR_RETURN(MapLoop map, Open(module, loop));
  HOIST_RETURN_IF_ERROR(FindOutputs(map));
  HOIST_RETURN_IF_ERROR(FindLimits(module, map));
  return map;
}

bool WorksOnRows(Module& module, const Node& loop) {
  absl::StatusOr<MapLoop> map = Open(module, loop);
  if (!map.ok() || !FindLimits(module, *map).ok()) return false;
  bool stores_rows = false;
  for (int i = 0; i < loop.num_inputs(); ++i) {
    if (map->roles[i] != Role::kOutput) continue;
    const Node& update = *SkipIdentities(map->body.results[i]).node();
    if (!TraitsOf(update).Has(OpRole::kAccumulates) ||
        !OnlyGathers(map->body, i, update))
      return false;
    stores_rows |= update.Is("TensorListSetItem");
  }
  // A loop that writes state and returns no rows is one of training steps.
  return stores_rows ||
         (!EffectsOf(module, map->body).writes &&
          std::ranges::any_of(map->body.nodes(), [&](const Node* node) {
            return IndexesByCounter(*map, *node);
          }));
}

std::vector<int> KeepUsedParameters(Graph& function) {
  const std::vector<Value> all = std::exchange(function.parameters, {});
  std::vector<Node*> roots;
  roots.reserve(function.results.size());
  for (const Value result : function.results) roots.push_back(result.node());
  for (const ControlOutput& output : function.control_outputs)
    roots.push_back(output.node);
  const std::vector<bool> used = function.Ancestors(std::move(roots));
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
