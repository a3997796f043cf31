#include "hoist/vectorization/maps/splice.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/schedule/estimate.h"

namespace hoist {
namespace {

bool IsRef(Value value) {
  return std::ranges::any_of(value.node()->op->outputs, &ArgSignature::is_ref);
}

// Whether running `node` can matter apart from its outputs.
bool IsWorthAwaiting(const Node& node) {
  return !node.inputs.empty() || !node.control_inputs.empty() ||
         node.op->is_stateful;
}

// Such a node need not run once the loop is gone, but what it needs still must.
bool OnlyPreparesLoop(const Node& node) {
  return node.Is("NoOp") || node.Is("TensorListFromTensor") ||
         node.Is("TensorListReserve") || node.Is("RaggedTensorToVariant") ||
         node.Is("SerializeManySparse") || node.Is("EmptyTensorList") ||
         ((node.Is("Identity") || node.Is("ZerosLike")) &&
          node.types[0].dtype == DType::kVariant);
}

// What ran before a loop: for its data, and because of control edges.
struct Prerequisites {
  explicit Prerequisites(const Node& loop) {
    std::vector<Node*> controls;
    absl::flat_hash_set<const Node*> seen;
    const auto walk = [&](std::vector<const Node*> stack,
                          std::vector<Node*>& found) {
      while (!stack.empty()) {
        const Node& node = *stack.back();
        stack.pop_back();
        controls.insert(controls.end(), node.control_inputs.begin(),
                        node.control_inputs.end());
        for (const Value input : node.inputs) {
          if (!seen.insert(input.node()).second) continue;
          if (OnlyPreparesLoop(*input.node())) {
            stack.push_back(input.node());
          } else if (IsWorthAwaiting(*input.node())) {
            found.push_back(input.node());
          }
        }
      }
    };
    walk({&loop}, sources);
    while (!controls.empty()) {
      Node* node = controls.back();
      controls.pop_back();
      if (!seen.insert(node).second && !node->op->is_stateful) continue;
      if (OnlyPreparesLoop(*node)) {
        walk({node}, waits);
      } else if (IsWorthAwaiting(*node)) {
        waits.push_back(node);
      }
    }
  }

  std::vector<Node*> sources;
  std::vector<Node*> waits;
};

}  // namespace

absl::Status ReportBody(const CostModel& costs, const Node& loop,
                        const BatchedFunction& body, LoopReport& report) {
  AddToReport(body, report);
  report.is_preferred = body.has_loop_by_choice;
  report.estimate = EstimateOf(costs, body);
  // Otherwise, each leftover loop could be the start of another.
  if (body.has_loop() && (body.hoisted_work == 0 || IsLeftover(loop)))
    return absl::UnimplementedError("nothing in it can be hoisted");
  const bool gains_little =
      body.keeps_large_rows &&
      !costs.HoistsOutOf(TimeInLoop(costs, body, body.request.origin),
                         body.hoisted_work, body.uniform_elements);
  if (gains_little ||
      (!body.left.empty() &&
       !costs.HoistsAroundLoop(body.hoisted_work, body.batched_elements,
                               body.uniform_elements))) {
    return absl::UnimplementedError(
        "its rows are so large that hoisting around what must stay would make "
        "it slower");
  }
  return absl::OkStatus();
}

Splice::Splice(Module& module, Graph& graph, Node& loop, bool in_frames,
               Node* after)
    : b_(module, graph, loop), loop_(loop), in_frames_(in_frames) {
  Prerequisites before(loop);
  if (after != nullptr) before.waits.push_back(after);
  // Whatever led to an input ran, even if the body has no use for it.
  controls_ = std::move(before.sources);
  // In version 1 control flow, a node belongs where its inputs do.
  if (in_frames) {
    gate_ = AddIdentity(module, graph, loop.name + "/start", loop.inputs[0],
                        std::move(before.waits))
                .node();
  } else if (!before.waits.empty()) {
    gate_ =
        AddNoOp(module, graph, loop.name + "/start", std::move(before.waits));
  }
}

Value Splice::Input(Value value) {
  // A reference must be read once, as the loop read it.
  if (gate_ == nullptr && !IsRef(value)) return value;
  Value& input = inputs_[value];
  if (!input) {
    input = AddIdentity(b_.module(), b_.graph(), loop_.name + "/input", value);
    if (gate_ != nullptr) input.node()->control_inputs = {gate_};
  }
  return input;
}

void Splice::GateSources() {
  for (Node* node : b_.added()) {
    if (gate_ != nullptr && node != gate_ && node->inputs.empty() &&
        (in_frames_ || !node->Is("Const")))
      node->control_inputs.push_back(gate_);
  }
}

absl::Status Splice::Precede(Node model) {
  HOIST_RETURN_IF_ERROR(b_.status());
  GateSources();
  for (Node* node : b_.added()) {
    if (node->device.empty()) node->device = loop_.device;
  }
  model.control_inputs.clear();
  loop_.types = model.types;
  return b_.Become(model);
}

absl::Status Splice::Replace(const std::vector<Value>& outputs) {
  HOIST_RETURN_IF_ERROR(b_.status());
  GateSources();
  if (gate_ != nullptr) controls_.push_back(gate_);
  loop_.control_inputs.clear();
  return b_.Forward(outputs, controls_);
}

}  // namespace hoist
