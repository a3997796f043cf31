// optimizer/pipeline/pipeline.cc says what each does.

#ifndef HOIST_OPTIMIZER_PASSES_CLEANUP_PASSES_H_
#define HOIST_OPTIMIZER_PASSES_CLEANUP_PASSES_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

absl::StatusOr<bool> FactorOuterProducts(PassContext& context);
absl::StatusOr<bool> DropBroadcasts(PassContext& context);
absl::StatusOr<bool> ChooseOps(PassContext& context);
absl::StatusOr<bool> Simplify(PassContext& context);
absl::StatusOr<bool> FoldShapes(PassContext& context);
absl::StatusOr<bool> TightenLoops(PassContext& context);
absl::StatusOr<bool> MergeCommonNodes(PassContext& context);
absl::StatusOr<bool> RemoveDeadNodes(PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_CLEANUP_PASSES_H_
