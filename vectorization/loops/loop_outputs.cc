#include "hoist/vectorization/loops/loop_outputs.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/vectorization/loops/carries.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {

namespace {

// What becomes of a value, through the nodes that only hand it on.
struct Fate {
  Fate(const Uses& uses, Value start) {
    std::vector<std::pair<Value, bool>> copies = {{start, false}};
    absl::flat_hash_set<const Node*> seen;
    while (!copies.empty()) {
      const auto [value, is_stopped] = copies.back();
      copies.pop_back();
      if (uses.IsExposed(value)) exposed = value.node();
      for (Node* user : uses.Consumers(value.node())) {
        if (std::ranges::count(user->inputs, value) == 0 ||
            !seen.insert(user).second)
          continue;
        const bool stops = user->Is("StopGradient");
        if (!uses.IsLive(user)) {
          dead.push_back(user);
        } else if ((stops || user->Is("Identity")) &&
                   !HasGradientOverride(*user)) {
          forwarders.push_back(user);
          copies.emplace_back(user->output(0), is_stopped || stops);
        } else {
          users.emplace_back(user, is_stopped);
        }
      }
    }
  }

  // Each with whether a StopGradient lies on the way.
  std::vector<std::pair<Node*, bool>> users;
  std::vector<Node*> forwarders;
  std::vector<Node*> dead;
  const Node* exposed = nullptr;
};

bool IsOnlyStacked(const Fate& fate, const MapLoop& map, int carry) {
  const Carry::Role role = map.carries[carry].role;
  const bool is_list = role == Carry::Role::kPush ||
                       (role == Carry::Role::kStore && StartsBlank(map, carry));
  const Shape& item = map.body.results[carry].shape();
  const bool may_join = item.rank() > 0 && item.Row().IsFullyKnown();
  return fate.exposed == nullptr &&
         std::ranges::all_of(fate.users, [&](const auto& user) {
           return is_list &&
                  (user.first->Is("TensorListStack") ||
                   (may_join && user.first->IsOneOf({"TensorListConcat",
                                                     "TensorListConcatV2"})));
         });
}

// Nothing need consume the sum that a loop was written for.
bool MayBeFetched(const Uses& uses, const Fate& fate, const Carry& carry) {
  return carry.role >= Carry::Role::kReduce &&
         std::ranges::any_of(fate.dead, [&](const Node* node) {
           return IsStrayIdentity(uses, *node);
         });
}

absl::Status CheckCanGive(const Fate& fate, const MapLoop& map, int carry,
                          bool is_fetched) {
  const Carry& role = map.carries[carry];
  if (role.role == Carry::Role::kPush) {
    return Stays("it saves values for a gradient whose loop stays",
                 "Use hoist.vectorized_map there, or put the tape outside of "
                 "the function.");
  }
  if (!role.grows && !is_fetched) return absl::OkStatus();
  const Node& user =
      fate.exposed != nullptr ? *fate.exposed : *fate.users[0].first;
  return Stays(absl::StrCat("its output ", carry, " is needed as it is, by '",
                            user.name, "'"),
               "Use nothing of the loop but its stacked results.");
}

}  // namespace

absl::StatusOr<LoopOutputs> FindLoopOutputs(const Graph& graph,
                                            const Uses& uses, Node& loop,
                                            const MapLoop& map) {
  LoopOutputs outputs;
  const bool is_fetched =
      loop.is_named || (graph.name.empty() && uses.IsRoot(&loop));
  for (int carry = 0; carry < loop.num_outputs(); ++carry) {
    const Fate fate(uses, loop.output(carry));
    if (graph.name.empty() && !is_fetched &&
        MayBeFetched(uses, fate, map.carries[carry])) {
      outputs.needed.push_back(carry);
      continue;
    }
    std::ranges::copy(fate.dead, std::back_inserter(outputs.dead));
    if (IsOnlyStacked(fate, map, carry)) {
      std::ranges::copy(fate.forwarders,
                        std::back_inserter(outputs.forwarders));
      for (const auto& [stack, is_stopped] : fate.users)
        outputs.stacks.push_back({carry, stack, is_stopped});
    } else {
      HOIST_RETURN_IF_ERROR(CheckCanGive(fate, map, carry, is_fetched));
      outputs.needed.push_back(carry);
    }
  }
  absl::flat_hash_set<const Node*> seen(outputs.dead.begin(),
                                        outputs.dead.end());
  for (int i = 0; i < outputs.dead.size(); ++i) {
    for (Node* user : uses.Consumers(outputs.dead[i])) {
      if (seen.insert(user).second) outputs.dead.push_back(user);
    }
  }
  return outputs;
}

StackSums FindSumsOf(const Uses& uses, Node& stack) {
  const Fate fate(uses, stack.output(0));
  if (fate.exposed != nullptr || !fate.dead.empty()) return {};
  StackSums found{.forwarders = fate.forwarders};
  for (const auto& [user, is_stopped] : fate.users) {
    if (is_stopped || (!user->Is("Sum") && !user->Is("Mean")) ||
        HasGradientOverride(*user) || user->num_inputs() != 2 ||
        ReducedAxes(*user) != std::vector<int64_t>{0})
      return {};
    found.sums.push_back(user);
  }
  return found;
}

bool IsStrayIdentity(const Uses& uses, const Node& node) {
  if (!node.Is("Identity") || node.num_inputs() != 1 ||
      !uses.Consumers(&node).empty())
    return false;
  const Node& loop = *node.inputs[0].node();
  if (KindOf(loop) != NodeKind::kWhile) return false;
  absl::flat_hash_set<int> copied;
  for (const Node* user : uses.Consumers(&loop)) {
    if (user->Is("Identity") && user->num_inputs() == 1 &&
        user->inputs[0].node() == &loop)
      copied.insert(user->inputs[0].index());
  }
  return copied.size() == loop.num_outputs();
}

}  // namespace hoist
