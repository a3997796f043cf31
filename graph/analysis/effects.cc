#include "hoist/graph/analysis/effects.h"

#include <algorithm>
#include <cstdint>

#include "hoist/graph/analysis/linearity.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

constexpr Effects kWrites{.writes = true};
constexpr Effects kRecurses{.writes = true, .recurses = true};

Effects OwnEffects(const Node& node) {
  if (!node.op->is_known ||
      std::ranges::any_of(node.op->inputs, &ArgSignature::is_ref)) {
    return kWrites;
  }
  if (KindOf(node) != NodeKind::kPlain) return {};
  Effects effects = TraitsOf(node).effects.value_or(
      node.op->is_stateful ? kWrites : Effects());
  effects.seeded = effects.draws && (node.Attr<int64_t>("seed") != 0 ||
                                     node.Attr<int64_t>("seed2") != 0);
  effects.draws |= node.attrs.Find(kAnyBits) != nullptr;
  // With a seed, a pooling op draws the same regions each time.
  if (effects.seeded && node.Attr<bool>("deterministic")) return {};
  return effects;
}

Effects EffectsOfCall(Module& module, const FunctionRef& callee) {
  const absl::StatusOr<const Graph*> function = module.Instantiate(callee);
  if (!function.ok()) return kWrites;
  Module::Facts& facts = module.FactsOf(**function);
  if (facts.effects) return *facts.effects;
  if (module.call_depth() >= kMaxCallDepth) return kRecurses;
  // This is what a call finds that comes back here.
  facts.effects = kRecurses;
  ++module.call_depth();
  const Effects effects = EffectsOf(module, **function);
  --module.call_depth();
  facts.effects = effects;
  return effects;
}

// Rows that share a node add up their gradients before they reach it.
bool MayShareGradient(Module& module, const CustomGradient& gradient) {
  const Graph* backward =
      module.Instantiate(gradient.backward).value_or(nullptr);
  return backward != nullptr &&
         EffectsOfCall(module, gradient.backward).is_repeatable() &&
         IsLinear(*backward, static_cast<int>(gradient.incoming.size()));
}

}  // namespace

Effects EffectsOf(Module& module, const Node& node) {
  Effects effects = OwnEffects(node);
  if (const auto gradient = CustomGradient::Of(node))
    effects.draws = !MayShareGradient(module, *gradient);
  for (const FunctionRef& callee : CalleesOf(node))
    effects |= EffectsOfCall(module, callee);
  return effects;
}

Effects EffectsOf(Module& module, const Graph& graph) {
  Effects effects;
  for (const Node* node : graph.nodes()) effects |= EffectsOf(module, *node);
  return effects;
}

}  // namespace hoist
