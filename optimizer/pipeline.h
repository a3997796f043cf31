#ifndef HOIST_OPTIMIZER_PIPELINE_H_
#define HOIST_OPTIMIZER_PIPELINE_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/pass.h"

namespace hoist {

// Validates `graph` and runs the passes. On an error, `graph` is as it was.
absl::StatusOr<Report> RunPipeline(proto::GraphDef& graph,
                                   const OptimizeOptions& options,
                                   const Scope& scope);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PIPELINE_H_
