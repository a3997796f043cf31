// A body is prepared for one row, batched as a whole on trial, and batched
// again if parts of it had better be run in another way.

#include "hoist/vectorization/engine/batch_body.h"

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/vectorization/algebra/algebra.h"
#include "hoist/vectorization/algebra/comparisons.h"
#include "hoist/vectorization/algebra/optionals.h"
#include "hoist/vectorization/algebra/single_lines.h"
#include "hoist/vectorization/engine/body_batcher.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/schedule/estimate.h"
#include "hoist/vectorization/schedule/planner.h"

namespace hoist {
namespace {

using Batching = absl::StatusOr<std::unique_ptr<BatchedFunction>>;

// Otherwise neither the order of effects nor what a custom gradient covers
// would last.
bool MayRearrange(Module& module, const Graph& source) {
  return !EffectsOf(module, source).writes &&
         std::ranges::none_of(source.nodes(), [](const Node* node) {
           return HasOpaqueGradient(*node);
         });
}

void KeepOpaqueGradients(const Graph& source, Forced& forced) {
  for (Node* custom : source.nodes()) {
    if (!HasOpaqueGradient(*custom)) continue;
    forced[custom] = StaysForItsGradient();
    for (const Node* node : CoveredBy(source, *custom))
      forced.emplace(node, StaysForOthers(StaysForItsGradient().message()));
  }
}

// Changes `source` into what is to be converted.
absl::StatusOr<Directions> Prepare(Engine& engine, const BatchRequest& request,
                                   Graph& source) {
  Module& module = engine.module();
  Directions directions;
  if (MayRearrange(module, source)) {
    HOIST_ASSIGN_OR_RETURN(const bool has_lines,
                           FollowSingleLines(module, source));
    if (has_lines) {
      HOIST_ASSIGN_OR_RETURN(
          source, SpecializeAndFlatten(module, source, request.types));
    }
    const bool has_new_ranks = MakeComparisonsStrict(source);
    HOIST_ASSIGN_OR_RETURN(
        const bool changed,
        AvoidIntermediates(module, source, request.Varies(), request.rows));
    HOIST_ASSIGN_OR_RETURN(const bool has_new_outputs,
                           SeparateOptionals(module, source));
    if (changed || has_new_ranks || has_new_outputs) {
      HOIST_ASSIGN_OR_RETURN(
          source, SpecializeAndFlatten(module, source, request.types));
    }
    if (engine.options().compile && request.may_compile)
      directions = engine.options().compile(source, request);
  }
  if (request.origin == LoopKind::kWhile &&
      !engine.options().leftover_map_defun)
    KeepOpaqueGradients(source, directions.forced);
  return directions;
}

Batching BatchWithin(Engine& engine, const Budget& budget, const Graph& body,
                     const BatchRequest& request);

absl::StatusOr<Trial> FollowPlan(Engine& engine, const Budget& budget,
                                 Trial trial, Directions& directions) {
  const BatchRequest request = trial.function->request;
  Plan plan =
      PlanRegions(engine.module(), trial, budget,
                  std::bind_front(BatchWithin, std::ref(engine), Budget()));
  if (!plan.stays.empty()) {
    const bool had_loop = trial.function->has_loop();
    directions.forced.merge(plan.stays);
    HOIST_ASSIGN_OR_RETURN(
        trial, BatchNodes(engine, std::move(trial.function->source), request,
                          directions));
    HOIST_ASSIGN_OR_RETURN(
        trial, FollowPlan(engine, budget, std::move(trial), directions));
    trial.function->keeps_large_rows |= plan.keeps_large_rows;
    trial.function->has_loop_by_choice = !had_loop;
    return trial;
  }
  if (plan.regions.empty()) return trial;

  const size_t regions = plan.regions.size();
  absl::StatusOr<Graph> outlined =
      Outline(engine.module(), trial, std::move(plan.regions), directions);
  if (!outlined.ok()) return trial;
  absl::StatusOr<Trial> scheduled =
      BatchNodes(engine, *std::move(outlined), request, directions);
  const bool has_held =
      scheduled.ok() && scheduled->function->parts.size() == regions &&
      scheduled->function->has_loop() <= trial.function->has_loop();
  return has_held ? std::move(scheduled) : std::move(trial);
}

Batching BatchWithin(Engine& engine, const Budget& budget, const Graph& body,
                     const BatchRequest& request) {
  Module& module = engine.module();
  HOIST_ASSIGN_OR_RETURN(Graph source,
                         SpecializeAndFlatten(module, body, request.types));
  if (request.map_shapes &&
      request.map_shapes->size() != source.results.size()) {
    return absl::InvalidArgumentError(absl::StrCat(
        "'", body.name, "' does not have one result for each output"));
  }
  const Cost by_row = OwnCostByRow(module, source);
  HOIST_ASSIGN_OR_RETURN(Directions directions,
                         Prepare(engine, request, source));
  HOIST_ASSIGN_OR_RETURN(
      Trial trial, BatchNodes(engine, std::move(source), request, directions));
  const Cost in_callees = trial.function->by_row;
  HOIST_ASSIGN_OR_RETURN(
      trial, FollowPlan(engine, budget, std::move(trial), directions));
  BatchedFunction& function = *trial.function;
  function.by_row = by_row + in_callees;
  function.batched =
      function.batched +
      OwnCostBatched(module, function, engine.options().anticipate);
  return std::move(trial.function);
}

}  // namespace

Batching BatchBody(Engine& engine, const Graph& body,
                   const BatchRequest& request) {
  const EngineOptions& options = engine.options();
  return BatchWithin(engine,
                     {.bytes = static_cast<double>(options.memory_budget),
                      .makes_chunks = options.max_batch == 0},
                     body, request);
}

}  // namespace hoist
