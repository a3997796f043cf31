#include "hoist/vectorization/loops/map_loop.h"

#include <algorithm>

#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/gathers.h"

namespace hoist {

bool MapLoop::Has(Value value, Carry::Role role) const {
  const int carry = ParameterOf(value);
  return carry >= 0 && carry < carries.size() && carries[carry].role == role;
}

int MapLoop::FirstCounter() const {
  const auto found =
      std::ranges::find(carries, Carry::Role::kCounter, &Carry::role);
  return found != carries.end() ? static_cast<int>(found - carries.begin())
                                : -1;
}

Value MapLoop::SourceOfItem(const Node& node) const {
  if (!node.Is("TensorListGetItem") ||
      !Has(node.inputs[0], Carry::Role::kInvariant))
    return {};
  return TensorBehind(inputs[ParameterOf(node.inputs[0])]);
}

absl::StatusOr<Graph> MapLoop::Excerpt(Module& module,
                                       std::vector<Value> values) {
  body.results.swap(values);
  absl::StatusOr<Graph> copy =
      Specialize(module, body, TypesOf(body.parameters));
  body.results.swap(values);
  HOIST_RETURN_IF_ERROR(copy.status());
  copy->control_outputs.clear();
  copy->Prune();
  return copy;
}

Value MapLoop::AddCarry(Carry carry, Value outside, const TensorType& type) {
  for (int i = 0; i < inputs.size() && !carry.gathers(); ++i) {
    if (inputs[i] == outside && carries[i].role == carry.role)
      return body.parameters[i];
  }
  carries.push_back(carry);
  inputs.push_back(outside);
  return body.results.emplace_back(
      body.AddParameter(outside.node()->name, type));
}

absl::Status MapLoop::Tidy(
    Module& module, const absl::flat_hash_map<Value, Value>& successors) {
  Redirect(body, successors);
  body.Prune();
  HOIST_ASSIGN_OR_RETURN(body,
                         Specialize(module, body, TypesOf(body.parameters)));
  return absl::OkStatus();
}

Value TensorBehind(Value list) {
  const Node& start = *SkipIdentities(list).node();
  return start.Is("TensorListFromTensor") && !start.is_named &&
                 !IsHandle(start.inputs[0].dtype())
             ? start.inputs[0]
             : Value();
}

absl::Status GatherFromParameter(Module& module, Graph& body, Node& read,
                                 const TensorType& type) {
  Builder b(module, body, read.name);
  const Value whole = body.AddParameter(read.name, type);
  const Value item = GatherDensely(b, whole, read.inputs[1]);
  HOIST_RETURN_IF_ERROR(b.status());
  Forward(module, read, {item}, {});
  return absl::OkStatus();
}

void Redirect(Graph& graph,
              const absl::flat_hash_map<Value, Value>& successors) {
  const auto redirect = [&](Value& value) {
    if (const auto found = successors.find(value); found != successors.end())
      value = found->second;
  };
  for (Node* node : graph.nodes())
    std::ranges::for_each(node->inputs, redirect);
  std::ranges::for_each(graph.results, redirect);
}

}  // namespace hoist
