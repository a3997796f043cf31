#include "hoist/vectorization/loops/map_loop.h"

#include <algorithm>

#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {

bool MapLoop::Has(Value value, Carry::Role role) const {
  const int carry = ParameterOf(value);
  return carry >= 0 && carry < carries.size() && carries[carry].role == role;
}

Value MapLoop::SourceOfItem(const Node& node) const {
  if (!node.Is("TensorListGetItem") ||
      !Has(node.inputs[0], Carry::Role::kInvariant))
    return {};
  const Node& start =
      *SkipIdentities(inputs[ParameterOf(node.inputs[0])]).node();
  return start.Is("TensorListFromTensor") && !start.is_named &&
                 !IsHandle(start.inputs[0].dtype())
             ? start.inputs[0]
             : Value();
}

Value MapLoop::AddCarry(const Carry& carry, Value outside,
                        const TensorType& type) {
  for (int i = 0; i < inputs.size(); ++i) {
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
