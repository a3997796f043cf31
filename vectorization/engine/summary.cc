#include "hoist/vectorization/engine/summary.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/engine/obstacles.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/schedule/estimate.h"

namespace hoist {
namespace {

void CountWork(const CostModel& costs, const Node& node, const NodePlan& plan,
               BatchedFunction& batched) {
  const bool is_batched =
      !std::ranges::all_of(plan.outputs, &Lifted::Is<Uniform>);
  ++batched.hoisted_work;
  batched.batched_work += is_batched ? 1 : 0;
  for (const TensorType& type : node.types) {
    if (type.shape.IsFullyKnown())
      (is_batched ? batched.batched_elements : batched.uniform_elements) +=
          costs.Size(type);
  }
}

void AddPart(const Part& part, BatchedFunction& batched) {
  if (part.compiled == nullptr) {
    batched.parts.push_back(part.batched);
    batched.callees.push_back(part.batched.get());
    batched.notes.push_back(part.note);
    batched.batched = batched.batched + part.cost;
    return;
  }
  for (const Node* inner : part.compiled->nodes()) {
    if (inner->is_parameter()) continue;
    batched.hoisted.push_back(inner);
    batched.compiled.insert(inner);
  }
}

void AddHoisted(const CostModel& costs, const Node& node, const NodePlan& plan,
                const Directions& directions, BatchedFunction& batched) {
  if (plan.part != nullptr) {
    AddPart(*plan.part, batched);
  } else {
    batched.hoisted.push_back(&node);
  }
  for (const BatchedFunction* callee : plan.callees) {
    batched.callees.push_back(callee);
    AddCallee(costs, node, *callee, batched);
  }
  if (TraitsOf(node).Has(OpRole::kDoesNoWork)) return;
  if (const auto why = directions.not_compiled.find(&node);
      why != directions.not_compiled.end())
    batched.not_compiled[&node] = why->second;
  if (!plan.folded) CountWork(costs, node, plan, batched);
}

bool HasLoopByChoice(const Graph& source, const BodyPlan& plan,
                     const Callees& callees) {
  bool has_choice = false;
  for (const Node* node : source.nodes()) {
    const absl::Status& why = plan[node].why_left;
    has_choice |= IsChoice(why);
    if (!why.ok() && !IsChoice(why) &&
        (IsCause(why) || !InnerCausesOf(why).empty()))
      return false;
  }
  return has_choice &&
         std::ranges::none_of(callees, &BatchedFunction::has_loop);
}

}  // namespace

std::vector<LeftoverNode> OwnCauses(const Engine& engine, const Graph& source,
                                    const BodyPlan& plan) {
  std::vector<LeftoverNode> causes;
  absl::flat_hash_set<std::pair<std::string, std::string>> seen;
  for (const Node* node : source.nodes()) {
    const absl::Status& why = plan[node].why_left;
    if (why.ok()) continue;
    for (LeftoverNode& inner : InnerCausesOf(why)) {
      if (seen.emplace(inner.function, inner.name).second)
        causes.push_back(std::move(inner));
    }
    if (IsCause(why))
      causes.push_back(DescribeLeftover(engine, source, *node, why));
  }
  return causes;
}

void Summarize(const Engine& engine, const BodyPlan& plan,
               const Directions& directions,
               const std::vector<std::string>& members,
               BatchedFunction& batched) {
  const CostModel& costs = engine.module().costs();
  const Graph& source = batched.source;
  const Measure measure(TypesOf(source.parameters));
  for (const Node* node : source.nodes()) {
    const NodePlan& own = plan[node];
    if (!members[node->id].empty()) {
      std::ranges::move(InnerCausesOf(own.why_left),
                        std::back_inserter(batched.left));
      batched.left.push_back(DescribeLeftover(
          engine, source, *node,
          own.is_left() ? own.why_left : StaysForOthers(members[node->id])));
      batched.batched.per_row +=
          costs.TimeOf(*node, measure) + costs.rates().start;
    } else if (own.needed && !node->is_parameter()) {
      AddHoisted(costs, *node, own, directions, batched);
    }
  }
  if (!batched.left.empty()) {
    batched.batched.per_row += costs.rates().iteration;
    batched.risks.with_idle_rows = batched.risks.with_only_idle_rows = true;
    batched.causes = OwnCauses(engine, source, plan);
    if (batched.causes.empty()) batched.causes = {batched.left.front()};
  }
  batched.has_loop_by_choice = HasLoopByChoice(source, plan, batched.callees);
  // One is enough, and all of them could double at each level of calls.
  for (const BatchedFunction* callee : batched.callees) {
    if (!batched.has_loop()) batched.causes = callee->causes;
  }
}

}  // namespace hoist
