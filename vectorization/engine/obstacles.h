// What keeps a node in its loop, whether or not it has a converter.

#ifndef HOIST_VECTORIZATION_ENGINE_OBSTACLES_H_
#define HOIST_VECTORIZATION_ENGINE_OBSTACLES_H_

#include "absl/status/status.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/engine/body_plan.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// Fails if there is such a thing. `plan` covers the nodes before `node`.
absl::Status CheckMovable(const Engine& engine, const BodyPlan& plan,
                          const Node& node);

// The entry of a report for `node` of `function`, which stays because of `why`.
LeftoverNode DescribeLeftover(const Engine& engine, const Graph& function,
                              const Node& node, const absl::Status& why);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_OBSTACLES_H_
