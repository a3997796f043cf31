#include "hoist/vectorization/schedule/leftovers.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/vectorization/schedule/lengths.h"

namespace hoist {
namespace {

using Place = Outcome::Place;

// In the loop, the gradient of each row would be as large as the whole tensor.
bool HasCostlyGradient(const Node& node) {
  return IsRowOfRagged(node) && IsInexact(node.types[0].dtype);
}

}  // namespace

std::vector<const Node*> NotWorthCrossing(
    Module& module, const Trial& trial, const Region& region,
    absl::FunctionRef<bool(const Amount&)> is_bulky) {
  const CostModel& costs = module.costs();
  const Measure measure(TypesOf(trial.source().parameters));
  const std::optional<double> most = MostItems(module, trial, region);
  const bool has_bound = most > 0;
  const double items = has_bound ? *most : costs.usual_size();
  std::vector<const Node*> outside;
  absl::flat_hash_set<Value> crossing;
  int hoisted = 0;
  double bytes = 0;
  bool is_safe = true;
  for (Node* member : region.members) {
    const Outcome& outcome = trial[member];
    for (const Value input : member->inputs) {
      if (trial[input].varies() && trial[input.node()].place != outcome.place &&
          crossing.insert(input).second)
        bytes += measure.Bytes(input.type()).At(items);
    }
    if (!trial.IsConvertedWithOwnSizes(*member) || HasCostlyGradient(*member))
      continue;
    outside.push_back(member);
    if (outcome.place == Place::kHoisted &&
        !TraitsOf(*member).Has(OpRole::kDoesNoWork))
      ++hoisted;
    // Nothing here guards against one very long row.
    is_safe &=
        (has_bound || !outcome.pads) && !is_bulky(outcome.scratch.At(items));
  }
  if (is_safe &&
      costs.CrossesLoop(hoisted, static_cast<int>(crossing.size()), bytes))
    return {};
  return outside;
}

}  // namespace hoist
