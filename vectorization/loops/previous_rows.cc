#include "hoist/vectorization/loops/previous_rows.h"

#include <algorithm>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {
namespace {

using Role = Carry::Role;

// Whether `value` needs only the row, and little work. Row 0 computes it in
// vain, which must not make a NaN of a gradient.
bool MayBeRecomputed(Module& module, const MapLoop& map, Value value) {
  const CostModel& costs = module.costs();
  const std::vector<bool> needed = map.body.Ancestors({value.node()});
  double work = 0;
  double largest = 0;
  for (Node* node : map.body.nodes()) {
    if (!needed[node->id]) continue;
    if (node->is_parameter()) {
      if (map.carries[node->id].role > Role::kInvariant) return false;
      continue;
    }
    if (KindOf(*node) != NodeKind::kPlain || node->types.empty() ||
        !EffectsOf(module, *node).is_pure() || HasGradientOverride(*node) ||
        (SmoothnessOf(*node) == Smoothness::kWild &&
         IsInexact(node->types[0].dtype)))
      return false;
    const double size = costs.Size(node->types[0]);
    work += TraitsOf(*node).work == Work::kCopy ? size : costs.WorkOf(*node);
    largest = std::max(largest, size);
  }
  return costs.SelectsBranches(work, largest);
}

// What the iteration before has made of `carry`; in the first, what that makes.
absl::StatusOr<Value> OneRowEarlier(Builder& b, MapLoop& map, int carry) {
  HOIST_ASSIGN_OR_RETURN(const Graph copy,
                         map.Excerpt(b.module(), {map.body.results[carry]}));
  std::vector<Value> arguments = map.body.parameters;
  for (Value& x : arguments) {
    if (map.Has(x, Role::kCounter)) x = b.Op("Maximum", {b.Sub(x, 1), 0});
  }
  return Inline(b, copy, arguments).results[0];
}

}  // namespace

absl::Status RecomputePreviousRows(Module& module, MapLoop& map) {
  Graph& body = map.body;
  if (map.runs_backwards || map.FirstCounter() < 0) return absl::OkStatus();
  for (int i = 0; i < map.carries.size(); ++i) {
    const Value start = map.inputs[i];
    const Value next = body.results[i];
    if (!map.carries[i].gathers() || IsHandle(start.dtype()) ||
        !next.shape().SameAs(start.shape()) ||
        !MayBeRecomputed(module, map, next) || !Needed(body)[i])
      continue;
    Builder b(module, body, "previous");
    HOIST_ASSIGN_OR_RETURN(const Value earlier, OneRowEarlier(b, map, i));
    const Value previous =
        b.Select(b.Op("Greater", {body.parameters[map.FirstCounter()], 0}),
                 earlier, map.AddInvariant(start));
    HOIST_RETURN_IF_ERROR(b.status());
    HOIST_RETURN_IF_ERROR(map.Tidy(module, {{body.parameters[i], previous}}));
  }
  return absl::OkStatus();
}

}  // namespace hoist
