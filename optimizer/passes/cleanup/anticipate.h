// What the passes that save memory will do, on a copy of a batched function
// whose cost is to be estimated. Each returns whether it has changed the copy.

#ifndef HOIST_OPTIMIZER_PASSES_CLEANUP_ANTICIPATE_H_
#define HOIST_OPTIMIZER_PASSES_CLEANUP_ANTICIPATE_H_

#include "hoist/optimizer/passes/pass.h"

namespace hoist {

bool AnticipateOuterProducts(const PassContext& context, Graph& graph);
bool AnticipateDropBroadcasts(Module& module, Graph& graph);

inline bool AnticipateCleanUps(const PassContext& context, Graph& graph) {
  const bool factored = AnticipateOuterProducts(context, graph);
  return AnticipateDropBroadcasts(context.module, graph) || factored;
}

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_CLEANUP_ANTICIPATE_H_
