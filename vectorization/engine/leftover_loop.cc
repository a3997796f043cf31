#include "hoist/vectorization/engine/leftover_loop.h"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

// Small constants are repeated inside the loop, where TensorFlow can see them.
bool IsRepeatedInLoop(const CostModel& costs, const BodyPlan& plan,
                      Value value) {
  const NodePlan& source = plan[value.node()];
  if (source.after_loop || !plan[value].Is<Uniform>()) return false;
  return value.type().Ints() ||
         (value.node()->Is("Const") && costs.RepeatsInLoop(value.type()));
}

// Copies the members of the loop into its body.
class LoopBody {
 public:
  LoopBody(Builder& outside, const BodyPlan& plan, const Graph& source)
      : outside_(outside),
        module_(outside.module()),
        plan_(plan),
        graph_(source.name + "_leftover"),
        copies_(source.size()) {}

  void Add(const Node& member) {
    std::vector<Value> inputs;
    for (const Value input : member.inputs) inputs.push_back(Inside(input));
    Node* copy = copies_[member.id] = CopyNode(module_, graph_, member, inputs);
    UnmarkRowOfRagged(*copy);
    for (const Node* control : member.control_inputs) {
      if (copies_[control->id] != nullptr) {
        copy->control_inputs.push_back(copies_[control->id]);
      } else {
        controls_.insert(controls_.end(), plan_[control].done.begin(),
                         plan_[control].done.end());
      }
    }
    if (plan_[&member].is_awaited) graph_.control_outputs.push_back({"", copy});
  }

  void AddResult(Value inside, const Shape& shape) {
    graph_.results.push_back(inside);
    shapes_.push_back(shape);
  }

  // A value of the source, as the body sees it.
  Value Inside(Value value) {
    if (Node* copy = copies_[value.node()->id])
      return copy->output(value.index());
    // An exporter looks for a list right before the loop that fills it.
    if (module_.target().is_exporter() &&
        value.node()->Is("TensorListReserve") && plan_[value].Is<Uniform>()) {
      Add(*value.node());
      return Inside(value);
    }
    Value& inside = outer_values_[value];
    if (inside) return inside;
    if (IsRepeatedInLoop(module_.costs(), plan_, value))
      return inside = Repeat(value);
    const Lifted& lifted = plan_[value];
    if (lifted.is_irregular()) {
      Builder inner(module_, graph_, value.node()->name);
      return inside = EnterLoop(
                 outside_, inner, lifted, value.type(), [&](Value batched) {
                   return AddParameter({batched.dtype(), batched.shape().Row()},
                                       batched, true);
                 });
    }
    return inside = AddParameter(value.type(), lifted.value(),
                                 !lifted.Is<Uniform>());
  }

  Value AddParameter(const TensorType& type, Value argument, bool is_sliced) {
    const Value parameter = graph_.AddParameter("", type);
    (is_sliced ? sliced_ : captured_).emplace_back(parameter, argument);
    return parameter;
  }

  Graph& graph() { return graph_; }

  // Both add the loop to the graph of `b`, and return its node and results.
  std::pair<Node*, Values> EmitMapDefun(Builder& b, Value rows,
                                        bool must_run) && {
    if (sliced_.empty())
      AddParameter({DType::kInt32, Shape::Scalar()}, b.Range(0, rows), true);
    // TensorFlow takes MapDefun for stateless, and drops one whose outputs are
    // not in use. A check on one more output keeps it.
    const bool needs_anchor = must_run || graph_.results.empty();
    if (needs_anchor)
      AddResult(Builder(module_, graph_).Constant(1, DType::kBool),
                Shape::Scalar());
    const Values arguments = Finish();
    const std::vector<DType> dtypes = DTypesOf(arguments);
    const auto first_captured = dtypes.begin() + std::ssize(sliced_);
    AttrMap attrs = {
        {"Targuments", std::vector(dtypes.begin(), first_captured)},
        {"Tcaptured", std::vector(first_captured, dtypes.end())},
        {"output_types", DTypesOf(graph_.results)},
        {"output_shapes", shapes_}};
    attrs.Set("f", AddFunction(module_, std::move(graph_)));
    const Value loop = b.Op("MapDefun", arguments, std::move(attrs));
    if (loop && needs_anchor)
      b.Op("Assert", {b.Op("All", {loop.outputs().back(), 0}),
                      b.String("A row did not run.")});
    return {loop.node(), loop.outputs()};
  }

  std::pair<Node*, Values> EmitWhile(Builder& b, Value rows) && {
    const Values arguments = Finish();
    return BuildRowLoop(b, rows, graph_, arguments, std::ssize(sliced_),
                        shapes_);
  }

  // What the loop has to wait for.
  const std::vector<Node*>& controls() const { return controls_; }

 private:
  // Puts the sliced parameters first, and returns the arguments in that order.
  Values Finish() {
    graph_.parameters.clear();
    Values arguments;
    for (const auto* group : {&sliced_, &captured_}) {
      for (const auto& [parameter, argument] : *group) {
        graph_.parameters.push_back(parameter);
        arguments.push_back(argument);
      }
    }
    FinishFunction(module_, graph_);
    return arguments;
  }

  Value Repeat(Value value) {
    Builder b(module_, graph_, value.node()->name);
    if (value.type().Ints()) return KnownConstant(b, value.type());
    return CopyNode(module_, graph_, *value.node(), {})->output(0);
  }

  Builder& outside_;
  Module& module_;
  const BodyPlan& plan_;
  Graph graph_;
  std::vector<Node*> copies_;
  absl::flat_hash_map<Value, Value> outer_values_;
  // Each parameter, and what the loop is given for it.
  std::vector<std::pair<Value, Value>> sliced_;
  std::vector<std::pair<Value, Value>> captured_;
  std::vector<Node*> controls_;
  std::vector<Shape> shapes_;
};

}  // namespace

absl::StatusOr<std::vector<std::string>> FindLoopMembers(const Graph& source,
                                                         const BodyPlan& plan) {
  std::vector<std::string> members(source.size());
  for (const Node* node : source.nodes() | std::views::reverse) {
    if (plan[node].is_left()) members[node->id] = "it cannot be converted";
    if (members[node->id].empty()) continue;
    if (node->is_parameter()) {
      return absl::UnimplementedError(
          "a list that differs between rows would have to enter a loop");
    }
    node->ForEachPredecessor([&](const Node* before) {
      if (plan[before].after_loop)
        members[before->id] = "it lies between ops that stay there";
    });
    for (const Value input : node->inputs) {
      const Lifted& lifted = plan[input];
      const bool crosses =
          lifted.CanCrossLoop(input.type()) &&
          (!lifted.is_irregular() || plan.LetsCross(input.type()));
      if (!plan[input.node()].after_loop && !crosses) {
        members[input.node()->id] = absl::StrCat(
            "'", node->name, "' stays there and cannot be handed its result");
      }
    }
  }
  return members;
}

absl::Status EmitLeftoverLoop(Engine& engine, LoopKind origin,
                              const BodyPlan& plan,
                              const std::vector<std::string>& members,
                              Value rows, Node& done,
                              BatchedFunction& batched) {
  const std::vector<bool> in_use = Needed(batched.graph);

  Builder b(engine.module(), batched.graph, "leftover");
  LoopBody body(b, plan, batched.source);
  std::vector<Node*> stand_ins;
  Effects effects;
  for (Node* node : batched.source.nodes()) {
    if (members[node->id].empty()) continue;
    body.Add(*node);
    effects |= plan[node].effects;
    for (const LoopExit& exit : plan[node].exits) {
      if (!in_use[exit.stand_in->id]) continue;
      stand_ins.push_back(exit.stand_in);
      const Shape shape = exit.stand_in->types[0].shape.Row();
      Builder inner(engine.module(), body.graph(), node->name);
      body.AddResult(exit.Result(inner, body.Inside(exit.value)), shape);
      HOIST_RETURN_IF_ERROR(inner.status());
      // A loop cannot make an empty result of a shape that it does not know.
      batched.risks.without_rows |=
          !shape.IsFullyKnown() || exit.kind != LoopExit::Kind::kWhole;
    }
  }

  const std::vector<Node*> controls = body.controls();
  const bool needs_order = effects.writes || effects.seeded;
  const bool as_while = !engine.module().target().runs_cpu_kernels() ||
                        (origin == LoopKind::kWhile &&
                         (needs_order || !engine.options().leftover_map_defun));
  const auto [loop, results] =
      as_while ? std::move(body).EmitWhile(b, rows)
               : std::move(body).EmitMapDefun(b, rows, effects.must_run());
  HOIST_RETURN_IF_ERROR(b.status());
  if (as_while && needs_order) loop->attrs.Set("parallel_iterations", 1);
  loop->control_inputs = controls;
  SetPurpose(*loop, LoopPurpose::kLeftover);
  for (int i = 0; i < stand_ins.size(); ++i)
    stand_ins[i]->inputs = {results[i]};
  done.control_inputs = {loop};
  return absl::OkStatus();
}

}  // namespace hoist
