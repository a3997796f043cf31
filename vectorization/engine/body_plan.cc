#include "hoist/vectorization/engine/body_plan.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/rewrite/copier.h"

namespace hoist {

BodyPlan::BodyPlan(Module& module, const Graph& source,
                   const BatchRequest& request)
    : nodes_(source.size()),
      may_wrap_rows_(!request.masked && module.target().runs_cpu_kernels()) {
  bool may_print = request.map_shapes.has_value();
  for (const Node* node : source.nodes()) {
    NodePlan& plan = nodes_[node->id];
    plan.effects = EffectsOf(module, *node);
    plan.used.resize(node->num_outputs());
    plan.outputs.resize(node->num_outputs());
    writes_ |= plan.effects.writes &&
               !(node->Is("PrintV2") && std::exchange(may_print, false));
  }
  const auto use = [&](Value value) {
    nodes_[value.node()->id].needed = true;
    nodes_[value.node()->id].used[value.index()] = true;
  };
  const auto await = [&](const Node* node) {
    nodes_[node->id].needed = nodes_[node->id].is_awaited = true;
  };
  std::ranges::for_each(source.results, use);
  std::ranges::for_each(source.control_outputs, await, &ControlOutput::node);

  // A copied body has its nodes in topological order.
  for (const Node* node : source.nodes() | std::views::reverse) {
    NodePlan& plan = nodes_[node->id];
    if (!plan.needed) continue;
    // Where state is written, any path between two nodes may be what orders
    // them.
    plan.folded = (!writes_ || node->inputs.empty()) &&
                  node->control_inputs.empty() && IsFolded(module, *node);
    if (plan.folded) continue;
    std::ranges::for_each(node->inputs, use);
    for (const Value input : node->inputs)
      nodes_[input.node()->id].may_be_overwritten |=
          plan.effects.overwrites || plan.may_be_overwritten;
    std::ranges::for_each(node->control_inputs, await);
  }
}

}  // namespace hoist
