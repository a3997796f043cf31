#include "hoist/vectorization/engine/fixed_sizes.h"

#include <algorithm>
#include <vector>

#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// Whether each size of its results is known, or is one that it was given.
bool KeepsSizes(const Node& node) {
  const auto is_given = [&](Dim size) {
    return size.known() || std::ranges::any_of(node.inputs, [&](Value input) {
             const auto is_same = [&](Dim own) { return own.SameAs(size); };
             const auto& elements = input.type().elements;
             return std::ranges::any_of(input.shape().dims(), is_same) ||
                    (elements && std::ranges::any_of(*elements, is_same));
           });
  };
  return std::ranges::all_of(node.types, [&](const TensorType& type) {
    return type.shape.has_rank() &&
           std::ranges::all_of(type.shape.dims(), is_given);
  });
}

// Whether the input says only where items are taken from or put.
bool HoldsPlaces(const Node& node, int input) {
  if (node.Is("OneHot")) return input == 0;
  return TraitsOf(node).index_vectors == input ||
         (input == 1 && (node.op->name.starts_with("UnsortedSegment") ||
                         node.Is("GatherV2")));
}

}  // namespace

bool FixedSizes::DependsOnRows(Value value) const {
  std::vector<Value> pending = {value};
  absl::flat_hash_set<const Node*> seen;
  while (!pending.empty()) {
    const Value next = pending.back();
    pending.pop_back();
    const Node& node = *next.node();
    if (shared_.contains(next) || node.Is("Const") || node.Is("Shape") ||
        node.Is("Size") || node.Is("Rank") || !seen.insert(&node).second)
      continue;
    if (node.inputs.empty()) return true;
    pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
  }
  return false;
}

bool FixedSizes::TakesSizeFromRows(const Node& node) const {
  // The nodes inside a function have been checked by themselves.
  const OpTraits& traits = TraitsOf(node);
  if (KindOf(node) != NodeKind::kPlain || traits.is_pointwise() ||
      KeepsSizes(node))
    return false;
  for (int i = 0; i < node.num_inputs(); ++i) {
    const DType dtype = node.inputs[i].dtype();
    const bool may_be_size =
        traits.Has(OpRole::kSelects) || (!IsInexact(dtype) && !IsHandle(dtype));
    if (may_be_size && IsSensitive(node, i) && !HoldsPlaces(node, i) &&
        DependsOnRows(node.inputs[i]))
      return true;
  }
  return false;
}

absl::Status FixedSizes::Check(const Node& node, absl::Span<Node* const> added,
                               absl::Span<const Lifted> outputs) const {
  if (!target_.is_exporter()) return absl::OkStatus();
  const NodeKind kind = KindOf(node);
  const bool merges_sizes = kind != NodeKind::kPlain &&
                            kind != NodeKind::kCall &&
                            std::ranges::any_of(outputs, &Lifted::Is<Boxed>);
  if (!merges_sizes && std::ranges::none_of(added, [&](const Node* emitted) {
        return TakesSizeFromRows(*emitted);
      }))
    return absl::OkStatus();
  return Stays(
      target_.Refusal("needs sizes that do not depend on the data").message(),
      "Give it one size, and mask what a row does not have.");
}

}  // namespace hoist
