#include "hoist/vectorization/conversion/speculation.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/target/cost_model.h"

namespace hoist {
namespace {

bool IsConstant(Value value) {
  return SkipIdentities(value).node()->Is("Const") || value.type().Ints();
}

bool HasStaticShapes(const Node& node) {
  const auto is_static = [](const TensorType& type) {
    const HandleType* list = ListOf(type);
    return type.dtype == DType::kResource ||
           (list != nullptr ? list->item : type).shape.IsFullyKnown();
  };
  return std::ranges::all_of(node.types, is_static) &&
         std::ranges::all_of(
             node.inputs, [&](Value input) { return is_static(input.type()); });
}

}  // namespace

Risks& Risks::operator|=(const Risks& other) {
  with_idle_rows |= other.with_idle_rows;
  with_only_idle_rows |= other.with_only_idle_rows;
  without_rows |= other.without_rows;
  work += other.work;
  return *this;
}

Risks RisksOf(const CostModel& costs, const Node& node,
              absl::Span<const Lifted> inputs) {
  const bool is_uniform = std::ranges::all_of(inputs, &Lifted::Is<Uniform>);
  if (KindOf(node) != NodeKind::kPlain) return {!is_uniform, true, true};
  const bool suits = ShapesSuit(node);
  Risks risks{.with_only_idle_rows = !suits,
              .without_rows = !suits && !HasStaticShapes(node)};
  bool shares_gradient = false;
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Value input = node.inputs[i];
    if (inputs[i].is_irregular()) risks |= Risks::Worst();
    const bool is_shared = inputs[i].Is<Uniform>() && !IsConstant(input);
    shares_gradient |= is_shared && IsInexact(input.dtype());
    if (!IsSensitive(node, i)) continue;
    risks.with_idle_rows |= !inputs[i].Is<Uniform>();
    risks.with_only_idle_rows |=
        !IsConstant(input) || TraitsOf(node).is_pointwise();
    // With constants alone, it would fail for every batch.
    risks.without_rows |=
        is_shared && (is_uniform || !IsInexact(input.dtype()));
  }
  const Smoothness smoothness =
      shares_gradient ? SmoothnessOf(node) : Smoothness::kLinear;
  risks.with_only_idle_rows |= smoothness == Smoothness::kWild ||
                               (smoothness == Smoothness::kTame && is_uniform);
  risks.work = is_uniform ? 0 : costs.WorkOf(node);
  return risks;
}

bool MayRunForAllRows(const CostModel& costs, const Graph& branch) {
  Risks risks;
  double read = 0;
  for (const Node* node : branch.nodes()) {
    if (node->is_parameter()) read += costs.Size(node->types[0]);
    if (node->inputs.empty()) continue;
    std::vector<Lifted> inputs;
    inputs.reserve(node->inputs.size());
    for (const Value x : node->inputs)
      inputs.push_back(IsConstant(x) ? Lifted(Uniform{x}) : Lifted(Batched{x}));
    risks |= RisksOf(costs, *node, inputs);
  }
  return !risks.with_idle_rows && !risks.with_only_idle_rows &&
         costs.SelectsBranches(risks.work, read);
}

}  // namespace hoist
