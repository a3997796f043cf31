#include "hoist/vectorization/engine/body_batcher.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/vectorization/conversion/xla.h"
#include "hoist/vectorization/engine/body_plan.h"
#include "hoist/vectorization/engine/common_shapes.h"
#include "hoist/vectorization/engine/crossing.h"
#include "hoist/vectorization/engine/fixed_sizes.h"
#include "hoist/vectorization/engine/idle_rows.h"
#include "hoist/vectorization/engine/leftover_loop.h"
#include "hoist/vectorization/engine/node_converter.h"
#include "hoist/vectorization/engine/obstacles.h"
#include "hoist/vectorization/engine/summary.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// One attempt at a body.
class BodyBatcher {
 public:
  BodyBatcher(Engine& engine, const BatchRequest& request,
              Directions& directions, BatchedFunction& batched)
      : engine_(engine),
        module_(engine.module()),
        request_(request),
        directions_(directions),
        forced_(directions.forced),
        batched_(batched),
        source_(batched.source),
        graph_(batched.graph),
        plan_(module_, source_, request),
        measure_(TypesOf(source_.parameters)),
        fixed_sizes_(module_.target()),
        common_(sizes_, source_, request) {}

  // Returns false if it has added to `forced`, and another attempt is needed.
  absl::StatusOr<bool> Run() {
    AddParameters();
    for (Node* node : source_.nodes()) {
      HOIST_RETURN_IF_ERROR(status_);
      if (plan_[node].needed && !node->is_parameter()) Visit(*node);
    }
    HOIST_RETURN_IF_ERROR(status_);
    const size_t already_forced = forced_.size();
    HOIST_RETURN_IF_ERROR(AddResults());
    HOIST_ASSIGN_OR_RETURN(members_, FindLoopMembers(source_, plan_));
    for (const Node* node : source_.nodes()) {
      // A twin in the loop would draw other numbers.
      if (!members_[node->id].empty() && !plan_[node].is_left() &&
          !plan_[node].effects.is_repeatable()) {
        forced_.emplace(node, StaysForOthers(members_[node->id]));
      }
    }
    KeepCoveredTogether();
    if (forced_.size() != already_forced) return false;

    for (const ControlOutput& output : source_.control_outputs) {
      for (Node* node : plan_[output.node].done)
        graph_.control_outputs.push_back({"", node});
    }
    if (loop_done_ != nullptr) {
      MarkControlOutputs(module_, graph_);
      HOIST_RETURN_IF_ERROR(EmitLeftoverLoop(engine_, request_.origin, plan_,
                                             members_, rows_, *loop_done_,
                                             batched_));
    }
    FinishFunction(module_, graph_);
    batched_.risks.without_rows |= std::ranges::any_of(
        graph_.nodes(),
        [&](const Node* node) { return module_.target().NeedsRows(*node); });
    Summarize(engine_, plan_, directions_, members_, batched_);
    return true;
  }

  std::vector<Outcome> Outcomes() const {
    if (plan_.writes()) return {};
    std::vector<Outcome> outcomes(source_.size());
    for (Node* node : source_.nodes()) {
      const NodePlan& plan = plan_[node];
      Outcome& outcome = outcomes[node->id];
      outcome.place = !plan.needed                 ? Outcome::Place::kUnneeded
                      : members_[node->id].empty() ? Outcome::Place::kHoisted
                                                   : Outcome::Place::kLooped;
      outcome.scratch = plan.scratch;
      outcome.is_converted = plan.needed && !plan.is_left();
      outcome.pads = plan.pads;
      for (int i = 0; i < node->num_outputs(); ++i) {
        const Lifted& output = plan.outputs[i];
        outcome.outputs.push_back({output.form(), output.varying_axes(),
                                   common_.ShapeOf(node->output(i))});
      }
    }
    return outcomes;
  }

 private:
  void AddParameters() {
    TensorType count{DType::kInt32, Shape::Scalar()};
    SetElements(count, {request_.rows.known() || request_.rows.is_symbol()
                            ? request_.rows
                            : module_.NewSymbol()});
    rows_ = graph_.AddParameter("rows", count);
    fixed_sizes_.AddShared(rows_);
    if (request_.masked)
      live_ = graph_.AddParameter(
          "live", {DType::kBool, Shape::Vector(RowCount(rows_))});
    for (int i = 0; i < source_.parameters.size(); ++i) {
      const Value parameter = source_.parameters[i];
      std::vector<Value> held;
      for (TensorType& type :
           HeldTypes(parameter.type(), request_.forms[i], RowCount(rows_))) {
        NameUnknowns(module_, type);
        held.push_back(
            graph_.AddParameter(parameter.node()->name, std::move(type)));
      }
      SetOutput(parameter, ValueReader(held).Next(request_.forms[i]));
    }
  }

  void KeepCoveredTogether() {
    for (const std::vector<Node*>& group : CoveredGroups(source_)) {
      if (std::ranges::all_of(group, [&](const Node* node) {
            return members_[node->id].empty();
          }))
        continue;
      for (const Node* node : group) {
        if (plan_[node].needed && !plan_[node].folded && !plan_[node].is_left())
          forced_.emplace(node, StaysForOthers("it shares a custom gradient "
                                               "with what must stay"));
      }
    }
  }

  void SetOutput(Value value, Lifted lifted) {
    const TensorType& type = value.type();
    Builder b(module_, graph_, value.node()->name);
    const bool is_uniform = lifted.Is<Uniform>();
    if (lifted.Is<Boxed>()) lifted = lifted.As<Boxed>().Open(b, type);
    if (type.Ints() && (!is_uniform || value.node()->is_parameter())) {
      lifted = Uniform{KnownConstant(b, type)};
    } else if (!is_uniform && sizes_.HasElements(type)) {
      lifted = Uniform{sizes_.Elements(b, type)};
    }
    for (const int axis : lifted.varying_axes()) {
      if (IsHandle(type.dtype) || !common_.HasSize(value, axis)) continue;
      lifted = lifted.Regular(b, axis);
      batched_.risks.without_rows = true;
    }
    status_.Update(b.status());
    if (lifted.Is<Uniform>()) fixed_sizes_.AddShared(lifted.value());
    sizes_.Add(type, lifted);
    plan_[value.node()].outputs[value.index()] = lifted;
  }

  void Visit(Node& node) {
    NodePlan& plan = plan_[&node];
    if (plan.folded) {
      Builder b(module_, graph_, node.name);
      for (int i = 0; i < node.num_outputs(); ++i)
        plan.outputs[i] = Uniform{KnownConstant(b, node.types[i])};
      return;
    }
    node.ForEachPredecessor([&](const Node* before) {
      plan.after_loop |= plan_[before].after_loop;
    });
    absl::Status status = forced_.contains(&node)
                              ? forced_.at(&node)
                              : CheckMovable(engine_, plan_, node);
    if (status.ok()) status = Convert(node);
    if (status.ok()) return;
    if (IsPartOfIdiom(module_.target(), node)) {
      status_.Update(Stays(
          module_.target()
              .Refusal(absl::StrCat("may take '", node.name, "' (",
                                    node.op->name,
                                    ") only together with the ops around it"))
              .message(),
          "Use other ops, or move this one out of the map."));
    }
    Leave(node, std::move(status));
  }

  absl::Status Convert(Node& node) {
    NodePlan& plan = plan_[&node];
    Transaction attempt(graph_);
    Site site{engine_,
              node,
              {},
              rows_,
              live_,
              sizes_,
              plan.used,
              request_.origin,
              request_.may_be_all_idle,
              request_.packs};
    site.inputs.reserve(node.inputs.size());
    for (const Value input : node.inputs) site.inputs.push_back(plan_[input]);
    Converted converted;
    if (plan.effects.is_repeatable() &&
        std::ranges::all_of(site.inputs, &Lifted::Is<Uniform>) &&
        !(request_.joins && node.num_outputs() == 1 &&
          WrappedBy(node.output(0)))) {
      HOIST_ASSIGN_OR_RETURN(converted.outputs, RunOnce(site));
    } else {
      if (live_) HOIST_RETURN_IF_ERROR(MaskIdleRows(graph_, plan_, site));
      HOIST_ASSIGN_OR_RETURN(converted, ConvertAsDirected(site));
      HOIST_RETURN_IF_ERROR(
          fixed_sizes_.Check(node, attempt.added(), converted.outputs));
      NameAfter(node, attempt, converted.outputs);
      plan.scratch = ScratchOf(node, attempt, converted);
      plan.pads = converted.pads;
    }
    attempt.Commit();
    KeepControlEdges(node, attempt, converted.outputs);
    for (int i = 0; i < node.num_outputs(); ++i) {
      if (converted.outputs[i].value())
        SetOutput(node.output(i), converted.outputs[i]);
    }
    batched_.risks |= converted.risks
                          ? *converted.risks
                          : RisksOf(module_.costs(), node, site.inputs);
    batched_.risks.without_rows |= converted.requires_rows;
    plan.callees = std::move(converted.callees);
    return absl::OkStatus();
  }

  // For a node that gives the same in all rows.
  absl::StatusOr<std::vector<Lifted>> RunOnce(const Site& site) {
    const Node& node = site.node;
    Node* copy = CopyNode(module_, graph_, node, Flatten(site.inputs));
    // The symbols of the source hold here too, and the rest of it knows them.
    copy->types = node.types;
    const bool may_pad = KindOf(node) != NodeKind::kPlain ||
                         node.IsOneOf({"MirrorPad", "Pad", "PadV2"});
    Builder b(module_, graph_, node.name);
    std::vector<Lifted> outputs;
    outputs.reserve(node.num_outputs());
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Value x = copy->output(i);
      outputs.emplace_back(Uniform{may_pad ? ExactForXla(b, x, x.shape()) : x});
    }
    HOIST_RETURN_IF_ERROR(b.status());
    return outputs;
  }

  absl::StatusOr<Converted> ConvertAsDirected(const Site& site) {
    if (const auto part = directions_.parts.find(&site.node);
        part != directions_.parts.end()) {
      absl::StatusOr<Converted> converted =
          ConvertNode(engine_, graph_, site, part->second.convert);
      if (converted.ok()) {
        plan_[&site.node].part = &part->second;
        return converted;
      }
    }
    return ConvertNode(engine_, graph_, site);
  }

  // `attempt` has added what `node` has become.
  Amount ScratchOf(const Node& node, const Transaction& attempt,
                   const Converted& converted) const {
    Amount most;
    for (int i = 0; i < node.num_outputs(); ++i) {
      if (converted.outputs[i].Is<Batched>())
        most = Max(most, measure_.Bytes(node.types[i]));
    }
    for (const Node* emitted : attempt.added()) {
      for (const TensorType& type : emitted->types) {
        if (type.shape.dim(0).SameAs(RowCount(rows_)))
          most = Max(most, measure_.Bytes({type.dtype, type.shape.Row()}));
      }
    }
    for (const BatchedFunction* callee : converted.callees)
      most = Max(most, callee->batched.bytes_per_row.WithoutSymbols());
    return most;
  }

  void NameAfter(const Node& node, const Transaction& attempt,
                 const std::vector<Lifted>& outputs) {
    for (Node* emitted : attempt.added()) {
      if (emitted->device.empty()) emitted->device = node.device;
    }
    if (!outputs.empty() && outputs[0].value() &&
        attempt.Added(outputs[0].value().node())) {
      outputs[0].value().node()->name = node.name;
    }
  }

  // `attempt` has added what `node` has become.
  void KeepControlEdges(const Node& node, const Transaction& attempt,
                        std::vector<Lifted>& outputs) {
    std::vector<Node*> controls;
    for (const Node* control : node.control_inputs) {
      controls.insert(controls.end(), plan_[control].done.begin(),
                      plan_[control].done.end());
    }
    if (controls.size() > 1)
      controls = {
          AddNoOp(module_, graph_, node.name + "/wait", std::move(controls))};
    NodePlan& plan = plan_[&node];
    if (controls.empty() && !plan.is_awaited) return;

    plan.done = controls;
    for (Node* emitted : attempt.added()) {
      if (std::ranges::find(controls, emitted) != controls.end()) continue;
      const bool uses_earlier = std::ranges::any_of(
          emitted->inputs,
          [&](Value input) { return !attempt.Added(input.node()); });
      if (uses_earlier || node.inputs.empty()) {
        emitted->control_inputs.insert(emitted->control_inputs.end(),
                                       controls.begin(), controls.end());
      }
      if (emitted->types.empty() || EffectsOf(module_, *emitted).must_run())
        plan.done.push_back(emitted);
    }
    for (Lifted& output : outputs) {
      if (!output.value()) continue;
      const Node& source = *output.value().node();
      if (!controls.empty() &&
          (!attempt.Added(&source) || source.control_inputs.empty())) {
        output = output.WithValue(
            AddIdentity(module_, graph_, node.name, output.value(), controls));
      }
      if (!output.value().node()->is_parameter())
        plan.done.push_back(output.value().node());
    }
  }

  void Leave(Node& node, absl::Status why) {
    NodePlan& plan = plan_[&node];
    plan.why_left = std::move(why);
    plan.after_loop = true;
    if (loop_done_ == nullptr)
      loop_done_ = AddNoOp(module_, graph_, "leftover/done", {});
    plan.done = {loop_done_};
    Builder b(module_, graph_, node.name);
    for (int i = 0; i < node.num_outputs(); ++i) {
      const Value output = node.output(i);
      if (!plan.used[i] || output.dtype() == DType::kUnknown ||
          (IsHandle(output.dtype()) && !request_.map_shapes))
        continue;
      const std::optional<Shape> shape = common_.ShapeOf(output);
      if (!shape && !plan_.LetsCross(output.type())) continue;
      SetOutput(output, LeaveLoop(Batch(b, rows_, sizes_), sizes_, output,
                                  shape, plan.exits));
    }
  }

  // What the function returns for `result`.
  absl::StatusOr<Lifted> Returned(Batch batch, Value result) {
    const Lifted& lifted = plan_[result];
    const bool is_map = request_.map_shapes.has_value();
    const bool is_irregular =
        lifted.is_irregular() && !IsHandle(result.dtype());
    if (is_irregular && !is_map && result.rank() >= 0)
      return batch.Widen(lifted, result.type(), Form::kBoxed);
    if (lifted.Is<InLoop>() || is_irregular ||
        (lifted.Is<Joined>() && !is_map)) {
      const std::string reason =
          absl::StrCat("the result '", result.node()->name,
                       "' of its function may differ in shape between rows");
      return lifted.Is<InLoop>()
                 ? StaysForOthers(reason, OwnCauses(engine_, source_, plan_))
                 : Stays(reason, "Pad it to one shape.");
    }
    if (!is_map || (request_.joins && lifted.Is<Joined>())) return lifted;
    if (!lifted.CanCrossLoop(result.type())) {
      forced_.emplace(
          result.node(),
          Stays("the map returns its list, optional or ragged tensor",
                "Return it as dense tensors of one shape."));
    }
    Lifted rows =
        lifted.Is<Uniform>() ? Batched{batch.Tile(lifted.value())} : lifted;
    const Value wrapped = request_.joins ? WrappedBy(result) : Value();
    if (!wrapped) return rows;
    return Joined{UnwrapRows(batch.builder(), rows.value(), wrapped.type())};
  }

  absl::Status AddResults() {
    Builder b(module_, graph_, "result");
    std::vector<Lifted> results;
    for (const Value result : source_.results) {
      HOIST_ASSIGN_OR_RETURN(results.emplace_back(),
                             Returned(Batch(b, rows_, sizes_), result));
    }
    graph_.results = Flatten(results);
    batched_.result_forms = FormsOf(results);
    return b.status();
  }

  Engine& engine_;
  Module& module_;
  const BatchRequest& request_;
  const Directions& directions_;
  Forced& forced_;
  BatchedFunction& batched_;
  const Graph& source_;
  Graph& graph_;
  BodyPlan plan_;
  const Measure measure_;
  FixedSizes fixed_sizes_;
  // Of what is emitted between the conversions.
  absl::Status status_;
  std::vector<std::string> members_;
  SizeTable sizes_;
  const CommonShapes common_;
  Value rows_;
  Value live_;
  Node* loop_done_ = nullptr;
};

}  // namespace

absl::StatusOr<Trial> BatchNodes(Engine& engine, Graph source,
                                 const BatchRequest& request,
                                 Directions& directions) {
  while (true) {
    Graph graph(source.name + "_batched");
    auto batched = std::make_unique<BatchedFunction>(
        BatchedFunction{std::move(source), std::move(graph), request});
    BodyBatcher attempt(engine, request, directions, *batched);
    HOIST_ASSIGN_OR_RETURN(const bool settled, attempt.Run());
    if (settled) return Trial{std::move(batched), attempt.Outcomes()};
    source = std::move(batched->source);
  }
}

}  // namespace hoist
