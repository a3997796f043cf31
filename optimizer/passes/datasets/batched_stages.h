// The stages that take the place of a stream and of the stage at its end.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_STAGES_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_STAGES_H_

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/datasets/stream.h"
#include "hoist/vectorization/engine/engine.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

struct BatchedStages {
  Value last;
  bool may_fail = false;
};

// Whether it is a batch that may.
bool DropsRemainder(const Node& stage);

// For an `end` that makes batches.
absl::StatusOr<BatchedStages> MapAfterBatch(Builder& b, Engine& engine,
                                            const Uses& uses,
                                            const Stream& stream,
                                            const Node& end,
                                            LoopReport& report);

// For an `end` that is a map or a filter.
absl::StatusOr<BatchedStages> MapOnOwnBatches(Builder& b, Engine& engine,
                                              const Stream& stream,
                                              const Node& end,
                                              LoopReport& report);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_STAGES_H_
