// optimizer/pipeline/pipeline.cc says what each does.

#ifndef HOIST_OPTIMIZER_PASSES_CPU_PASSES_H_
#define HOIST_OPTIMIZER_PASSES_CPU_PASSES_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

absl::StatusOr<bool> FuseRowPrograms(PassContext& context);
absl::StatusOr<bool> FuseUnaryOps(PassContext& context);
absl::StatusOr<bool> TimeRowPrograms(PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_CPU_PASSES_H_
