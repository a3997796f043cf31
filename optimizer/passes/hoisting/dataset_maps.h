// The maps of a dataset, and what to say of those that no batch follows.

#ifndef HOIST_OPTIMIZER_PASSES_HOISTING_DATASET_MAPS_H_
#define HOIST_OPTIMIZER_PASSES_HOISTING_DATASET_MAPS_H_

#include "absl/status/status.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

bool IsMap(const Node& node);

// The start of the report on `map`.
LoopReport ReportOnMap(const PassContext& context, const Graph& graph,
                       const Node& map);

// Why `map` runs for each element. OK if its elements may be batches already.
absl::Status WhyNotBeforeBatch(const Uses& uses, const Node& map);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_HOISTING_DATASET_MAPS_H_
