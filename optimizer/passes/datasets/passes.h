// optimizer/pipeline/pipeline.cc says what it does.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_PASSES_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_PASSES_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

absl::StatusOr<bool> BatchDatasets(PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_PASSES_H_
