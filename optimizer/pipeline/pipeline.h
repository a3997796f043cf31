#ifndef HOIST_OPTIMIZER_PIPELINE_PIPELINE_H_
#define HOIST_OPTIMIZER_PIPELINE_PIPELINE_H_

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

// In the order in which the default ones run.
absl::Span<const Pass> BuiltinPasses();

// Validates `graph` and runs the passes. On an error, `graph` is as it was.
absl::StatusOr<Report> RunPipeline(proto::GraphDef& graph,
                                   const OptimizeOptions& options,
                                   const Scope& scope);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PIPELINE_PIPELINE_H_
