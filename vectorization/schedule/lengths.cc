#include "hoist/vectorization/schedule/lengths.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/schedule/windows.h"

namespace hoist {
namespace {

// Whether the node makes rows of their own sizes from ones that have none.
bool StartsVarying(const Trial& trial, const Node& node) {
  return std::ranges::any_of(trial[&node].outputs, &Outcome::Output::varies) &&
         std::ranges::none_of(node.inputs, [&](Value input) {
           return !IsKnown(input) && trial[input].is_irregular();
         });
}

bool TakesStrings(const Node& node) {
  return TraitsOf(node).Has(OpRole::kSplitsStrings);
}

// Whether its sizes are known before, or without, the work on its items.
bool TellsItsSize(const Node& node) {
  return !TraitsOf(node).Has(OpRole::kSelects) ||
         TraitsOf(node).work == Work::kCopy || node.Is("Where");
}

// The most that `source` can have along an axis, going by its input.
Dim MostSelected(Node& source, int axis) {
  if (!TraitsOf(source).Has(OpRole::kSelects)) return {};
  const Shape& whole = source.inputs[0].shape();
  if (TraitsOf(source).work != Work::kCopy) return whole.NumElements();
  if (const auto windows = WindowsOf(source); !windows.empty())
    return std::ranges::max(windows, {}, &SliceWindow::length).length;
  if (source.types[0].shape.rank() == whole.rank()) return whole.dim(axis);
  return whole.IsFullyKnown() && whole.rank() > 0
             ? std::ranges::max(whole.dims(), {}, &Dim::value)
             : Dim();
}

// The same where each branch gives `value` a fixed size.
Dim MostInBranches(Module& module, Value value, int axis, int depth = 0) {
  constexpr int kDeepest = 4;
  const Node& node = *value.node();
  if (KindOf(node) != NodeKind::kIf && KindOf(node) != NodeKind::kCase)
    return {};
  Dim most;
  for (const Graph& branch : SpecializeBranches(module, node)) {
    const Value result = SkipIdentities(branch.results[value.index()]);
    Dim own = result.shape().dim(axis);
    if (!own.known() && depth < kDeepest)
      own = MostInBranches(module, result, axis, depth + 1);
    if (!own.known()) return {};
    if (!most.known() || own.value() > most.value()) most = own;
  }
  return most;
}

// A piece of a string takes a byte, and as a rule a separator too.
Value CountPieces(Builder& b, Value strings) {
  const Value bytes = b.Reshape(b.Op("StringLength", {strings}), {-1});
  return b.Op("FloorDiv", {b.Op("Sum", {bytes, 0}), 2});
}

}  // namespace

std::optional<double> MostItems(Module& module, const Trial& trial,
                                const Region& region) {
  double most = 0;
  // A size that comes from bounded ones counts as bounded.
  absl::flat_hash_set<Dim> bounded;
  for (Node* member : region.members) {
    const bool starts = StartsVarying(trial, *member);
    for (int i = 0; i < member->num_outputs(); ++i) {
      for (const int axis : trial[member->output(i)].varying_axes) {
        const Dim size = member->types[i].shape.dim(axis);
        if (!bounded.insert(size).second || !starts) continue;
        const Dim own = KindOf(*member) == NodeKind::kPlain
                            ? MostSelected(*member, axis)
                            : MostInBranches(module, member->output(i), axis);
        if (!own.known()) return std::nullopt;
        most = std::max(most, static_cast<double>(own.value()));
      }
    }
  }
  return most;
}

Value CountItems(Module& module, const Trial& trial, const Region& region,
                 Excerpt& excerpt) {
  Builder b(module, excerpt.graph, "items");
  absl::flat_hash_set<const Node*> needs_items;
  Value most;
  const auto count = [&](Value own) {
    most = most ? b.Op("Maximum", {most, own}) : own;
  };
  for (Node* member : region.members) {
    const bool follows = std::ranges::any_of(member->inputs, [&](Value input) {
      return needs_items.contains(input.node());
    });
    const bool starts = StartsVarying(trial, *member);
    if (follows || starts) needs_items.insert(member);
    if (follows || !starts) continue;
    if (TakesStrings(*member)) {
      count(CountPieces(b, excerpt.copier.Find(member->inputs[0])));
    } else if (const Value items = member->output(0);
               TellsItsSize(*member) && !IsHandle(items.dtype())) {
      for (const int axis : trial[items].varying_axes)
        count(b.DimOf(excerpt.copier.Find(items), axis));
    }
  }
  return most;
}

}  // namespace hoist
