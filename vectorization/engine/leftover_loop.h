// The one loop that holds whatever a body has that cannot be batched.

#ifndef HOIST_VECTORIZATION_ENGINE_LEFTOVER_LOOP_H_
#define HOIST_VECTORIZATION_ENGINE_LEFTOVER_LOOP_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/vectorization/engine/body_plan.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// By id, why each node of `source` is in the loop; empty if it is not. Beside
// the nodes that are left, the loop holds what lies between them, and what
// computes the inputs that cannot be handed to it. Such a node may have a
// converted twin outside, for its other users.
absl::StatusOr<std::vector<std::string>> FindLoopMembers(const Graph& source,
                                                         const BodyPlan& plan);

// Adds the loop to the batched graph, and connects the stand-ins for its
// outputs. `done` is a NoOp that is made to wait for it.
absl::Status EmitLeftoverLoop(Engine& engine, LoopKind origin,
                              const BodyPlan& plan,
                              const std::vector<std::string>& members,
                              Value rows, Node& done, BatchedFunction& batched);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_LEFTOVER_LOOP_H_
