#include "hoist/vectorization/engine/obstacles.h"

#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {

namespace {

absl::Status WhyItWrites(const Node& node) {
  if (!node.op->is_known)
    return Stays("its op is unknown to Hoist",
                 "Give its signature with --op_defs, and a converter.");
  if (absl::StrContains(node.op->name, "PyFunc"))
    return Stays("it runs Python, which may have side effects",
                 "Write it with TensorFlow's ops, or call it once for the "
                 "whole batch.");
  return Stays("it has side effects",
               "Return what it needs, and run it once after the map.");
}

absl::Status WhyItIsSeeded(const Node&) { return StaysForItsSeed(); }

// The reason for a node that has `effect`. A call, branch or loop has it from
// an op inside, which is then the cause.
absl::Status Blame(const Engine& engine, const Node& node,
                   bool Effects::* effect, absl::Status (*why)(const Node&)) {
  Module& module = engine.module();
  for (const FunctionRef& callee : CalleesOf(node)) {
    const Graph* function = module.Instantiate(callee).value_or(nullptr);
    for (int id = 0; function != nullptr && id < function->size(); ++id) {
      const Node& inner = *function->nodes()[id];
      if (!(EffectsOf(module, inner).*effect)) continue;
      absl::Status blame = Blame(engine, inner, effect, why);
      if (!IsCause(blame)) return blame;
      return StaysForOthers(
          absl::StrCat("it runs '", inner.name, "' (", inner.op->name,
                       "), which must stay"),
          {DescribeLeftover(engine, *function, inner, blame)});
    }
  }
  return why(node);
}

}  // namespace

absl::Status CheckMovable(const Engine& engine, const BodyPlan& plan,
                          const Node& node) {
  const Effects& effects = plan[&node].effects;
  if (effects.recurses)
    return Stays(
        "it calls a recursive function, or one that is nested too deeply",
        "Write the recursion as a tf.while_loop.");
  if (effects.writes && plan.writes())
    return Blame(engine, node, &Effects::writes, WhyItWrites);
  if (effects.seeded && !engine.options().batch_seeded_random)
    return Blame(engine, node, &Effects::seeded, WhyItIsSeeded);
  if (plan.writes() && !effects.is_pure())
    return StaysForOthers("it must keep its place among the side effects");
  if (plan[&node].may_be_overwritten)
    return StaysForOthers("an op that works in place may overwrite its result");
  for (const Value input : node.inputs) {
    const Form form = plan[input].form();
    if (form != Form::kInLoop &&
        (form != Form::kHandles || !plan[input.node()].is_left()))
      continue;
    const std::string& name = input.node()->name;
    return StaysForOthers(
        IsHandle(input.dtype())
            ? absl::StrCat("its input '", name,
                           "' is a handle that is made there")
            : absl::StrCat(
                  "its input '", name,
                  "' is made there, and may differ in shape between rows"));
  }
  return absl::OkStatus();
}

LeftoverNode DescribeLeftover(const Engine& engine, const Graph& function,
                              const Node& node, const absl::Status& why) {
  LeftoverNode entry{.name = node.name,
                     .op = node.op->name,
                     .function = function.name,
                     .reason = std::string(why.message()),
                     .is_cause = IsCause(why),
                     .advice = AdviceOf(why),
                     .location = engine.sources().Locate(node)};
  if (entry.reason.empty()) entry.reason = "its converter declined";
  if (entry.is_cause && entry.advice.empty())
    entry.advice = "Change that, or move the op out of the map.";
  return entry;
}

}  // namespace hoist
