#include "hoist/vectorization/schedule/lengths.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/schedule/windows.h"

namespace hoist {
namespace {

// Whether the node makes a padded tensor from ones that are not.
bool StartsPadding(const Trial& trial, const Node& node) {
  return std::ranges::count(trial[&node].outputs, Form::kPadded,
                            &Outcome::Output::form) > 0 &&
         std::ranges::none_of(node.inputs, [&](Value input) {
           return !IsKnown(input) && trial[input].is_irregular();
         });
}

// Whether no operand gives the size of its result, so it can only take items.
bool OnlySelects(const Node& node) {
  return node.Is("Slice") || node.Is("StridedSlice") || node.Is("Where") ||
         node.Is("DynamicPartition") || node.Is("Unique") ||
         node.Is("UniqueWithCounts");
}

bool IsGivenItsSize(const Node& node) {
  return node.Is("Range") || TraitsOf(node).work == Work::kCopy;
}

Dim MostItemsOf(const Trial& trial, Node& source) {
  if (!OnlySelects(source)) return {};
  const Shape& whole = source.inputs[0].shape();
  if (TraitsOf(source).work != Work::kCopy) return whole.NumElements();
  if (const auto windows = WindowsOf(source); !windows.empty())
    return std::ranges::max(windows, {}, &SliceWindow::length).length;
  const std::optional<int> axis = trial[source.output(0)].varying_axis;
  if (axis && source.types[0].shape.rank() == whole.rank())
    return whole.dim(*axis);
  return whole.IsFullyKnown() && whole.rank() > 0
             ? std::ranges::max(whole.dims(), {}, &Dim::value)
             : Dim();
}

}  // namespace

std::optional<double> MostItems(const Trial& trial, const Region& region) {
  double most = 0;
  for (Node* member : region.members) {
    if (!StartsPadding(trial, *member)) continue;
    const Dim own = MostItemsOf(trial, *member);
    if (!own.known()) return std::nullopt;
    most = std::max(most, static_cast<double>(own.value()));
  }
  return most;
}

Value CountItems(Module& module, const Trial& trial, const Region& region,
                 Excerpt& excerpt) {
  Builder b(module, excerpt.graph, "items");
  absl::flat_hash_set<const Node*> needs_items;
  Value most;
  for (Node* member : region.members) {
    const bool follows = std::ranges::any_of(member->inputs, [&](Value input) {
      return needs_items.contains(input.node());
    });
    const bool starts = StartsPadding(trial, *member);
    if (follows || starts) needs_items.insert(member);
    if (follows || !starts || !(IsGivenItsSize(*member) || member->Is("Where")))
      continue;
    const Value items = member->output(0);
    const Value own = b.DimOf(excerpt.copier.Find(items),
                              trial[items].varying_axis.value_or(0));
    most = most ? b.Op("Maximum", {most, own}) : own;
  }
  return most;
}

}  // namespace hoist
