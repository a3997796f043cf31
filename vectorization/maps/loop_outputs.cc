#include "hoist/vectorization/maps/loop_outputs.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {

absl::StatusOr<LoopOutputs> FindLoopOutputs(const Uses& uses, Node& loop,
                                            const MapLoop& map) {
  const auto in_use = [](int carry, const Node& user) {
    return Stays(absl::StrCat("its output ", carry, " is needed as it is, by '",
                              user.name, "'"),
                 user.Is("StopGradient")
                     ? "Use tf.stop_gradient on the result, in the place of "
                       "back_prop=False."
                     : "Use nothing of the loop but its stacked results.");
  };
  LoopOutputs outputs;
  absl::flat_hash_set<const Node*> seen;
  std::vector<std::pair<Value, int>> copies(loop.num_outputs());
  for (int i = 0; i < copies.size(); ++i) copies[i] = {loop.output(i), i};
  while (!copies.empty()) {
    const auto [value, carry] = copies.back();
    copies.pop_back();
    if (uses.IsExposed(value)) return in_use(carry, *value.node());
    for (Node* user : uses.Consumers(value.node())) {
      if (std::ranges::count(user->inputs, value) == 0) continue;
      if (!uses.IsLive(user)) {
        if (seen.insert(user).second) outputs.dead.push_back(user);
      } else if (user->Is("Identity")) {
        if (!seen.insert(user).second) continue;
        outputs.forwarders.push_back(user);
        copies.emplace_back(user->output(0), carry);
      } else if (user->Is("TensorListStack") && user->inputs[0] == value &&
                 map.roles[carry] == MapLoop::Role::kOutput) {
        if (seen.insert(user).second) outputs.stacks.push_back({carry, user});
      } else {
        return in_use(carry, *user);
      }
    }
  }
  for (int i = 0; i < outputs.dead.size(); ++i) {
    for (Node* user : uses.Consumers(outputs.dead[i])) {
      if (seen.insert(user).second) outputs.dead.push_back(user);
    }
  }
  return outputs;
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
