#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/optimizer/passes/hoisting/make_engine.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/recurrences/hoist_out.h"
#include "hoist/vectorization/recurrences/recurrence.h"

namespace hoist {
namespace {

// The loop is no longer as it was, and the rest of it stays for that reason.
void Amend(Report& report, LoopReport moved) {
  LoopReport& loop = EntryFor(report, moved);
  loop.hoisted = std::move(moved.hoisted);
  loop.notes = std::move(moved.notes);
  loop.left = {{.name = loop.name,
                .op = loop.op,
                .function = loop.function,
                .reason = "the rest of it needs what earlier iterations left",
                .is_cause = true,
                .location = loop.location}};
  loop.reason.clear();
  loop.advice.clear();
  loop.is_sequential = true;
}

bool HoistIn(PassContext& context, Engine& engine, Graph& graph) {
  std::vector<Node*> loops;
  for (Node* node : graph.nodes()) {
    if (KindOf(*node) == NodeKind::kWhile && !IsForXla(*node))
      loops.push_back(node);
  }
  if (!loops.empty() && !graph.modified) InferTypes(context.module, graph);
  bool has_tried = false;
  for (Node* loop : loops) {
    std::optional<Recurrence> recurrence =
        Recurrence::Of(context.module, *loop);
    // Of a map that has stayed, `vectorize` has weighed the parts.
    if (!recurrence || AnalyzeLoop(context.module, graph, *loop).ok()) continue;
    has_tried = true;
    LoopReport report = context.ReportOn(graph, *loop);
    if (HoistOut(engine, graph, *loop, *std::move(recurrence), report).ok() &&
        !loop->generated)
      Amend(context.report, std::move(report));
  }
  return has_tried;
}

}  // namespace

absl::StatusOr<bool> HoistOutOfRecurrences(PassContext& context) {
  if (context.scope.only_loop) return false;
  Engine engine = MakeEngine(context);
  bool changed = false;
  HOIST_RETURN_IF_ERROR(context.module.ForEachGraph([&](Graph& graph) {
    changed |= HoistIn(context, engine, graph);
    return absl::OkStatus();
  }));
  return changed;
}

}  // namespace hoist
