// What a BatchedFunction says of itself, once its nodes have been converted.

#ifndef HOIST_VECTORIZATION_ENGINE_SUMMARY_H_
#define HOIST_VECTORIZATION_ENGINE_SUMMARY_H_

#include <string>
#include <vector>

#include "hoist/vectorization/conversion/parts.h"
#include "hoist/vectorization/engine/body_plan.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// The nodes that are left on their own account, in order.
std::vector<LeftoverNode> OwnCauses(const Engine& engine, const Graph& source,
                                    const BodyPlan& plan);

// Fills in what was hoisted and left, and what the functions that it runs cost.
// `members` are those of the leftover loop.
void Summarize(const Engine& engine, const BodyPlan& plan,
               const Directions& directions,
               const std::vector<std::string>& members,
               BatchedFunction& batched);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_SUMMARY_H_
