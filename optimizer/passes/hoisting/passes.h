// optimizer/pipeline/pipeline.cc says what each does.

#ifndef HOIST_OPTIMIZER_PASSES_HOISTING_PASSES_H_
#define HOIST_OPTIMIZER_PASSES_HOISTING_PASSES_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

absl::StatusOr<bool> AddBatchedFunctions(PassContext& context);
absl::StatusOr<bool> RaiseLoops(PassContext& context);
absl::StatusOr<bool> Vectorize(PassContext& context);
absl::StatusOr<bool> HoistOutOfRecurrences(PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_HOISTING_PASSES_H_
