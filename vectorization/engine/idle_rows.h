#ifndef HOIST_VECTORIZATION_ENGINE_IDLE_ROWS_H_
#define HOIST_VECTORIZATION_ENGINE_IDLE_ROWS_H_

#include "absl/status/status.h"
#include "hoist/vectorization/engine/body_plan.h"
#include "hoist/vectorization/engine/node_converter.h"

namespace hoist {

// Gives the idle rows of the site's inputs ones, where their own values could
// make a NaN of a gradient. Notes in `plan` whether the node keeps them finite.
absl::Status MaskIdleRows(Graph& graph, BodyPlan& plan, Site& site);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_IDLE_ROWS_H_
