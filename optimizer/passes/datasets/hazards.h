// What would show if the function of a stream ran on batches.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_HAZARDS_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_HAZARDS_H_

#include <string_view>

#include "absl/status/status.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/optimizer/passes/datasets/stream.h"
#include "hoist/optimizer/passes/pass.h"

namespace hoist {

// The advice for most of them.
inline constexpr std::string_view kBatchFirst =
    "If that is no harm, call batch() first, and write the function for a "
    "batch.";

absl::Status CheckEffects(const PassContext& context, const Stream& stream,
                          bool drops_remainder);

// An error in one element takes its whole batch with it. `end` is the stage
// whose place the batches take.
absl::Status CheckErrorsAreNotIgnored(const Graph& graph, const Uses& uses,
                                      const Node& end);

// Whether no later stage joins or splits the elements of `end`.
bool KeepsElementsWhole(const Uses& uses, const Node& end);

// An internal batch is read, and computed, ahead of its use.
absl::Status CheckReadingAhead(Module& module, const Uses& uses,
                               const Stream& stream, const Node& end,
                               bool may_fail);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_HAZARDS_H_
