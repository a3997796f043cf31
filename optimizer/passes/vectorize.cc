#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/builtin.h"
#include "hoist/graph/control_flow.h"
#include "hoist/graph/inference.h"
#include "hoist/graph/status_macros.h"
#include "hoist/optimizer/pass.h"
#include "hoist/vectorization/map_defun.h"

namespace hoist {
namespace {

void AddLoops(absl::Span<Node* const> nodes, Engine& engine,
              std::vector<Node*>& loops) {
  for (Node* node : nodes) {
    if (node->Is("MapDefun") &&
        !engine.leftover_bodies().contains(node->Attr<FunctionRef>("f").name)) {
      loops.push_back(node);
    }
  }
}

// Outer loops come first, since batching one deals with the loops in its body.
absl::StatusOr<std::vector<LoopReport>> HoistAll(PassContext& context) {
  Engine engine(context.module, BuiltinConverters(), context.engine_options);
  std::vector<LoopReport> reports;
  HOIST_RETURN_IF_ERROR(context.module.ForEachGraph([&](Graph& graph) {
    std::vector<Node*> loops;
    AddLoops(graph.nodes(), engine, loops);
    if (loops.empty()) return absl::OkStatus();
    if (!graph.modified) InferTypes(context.module, graph);
    const bool in_frames = HasFrames(graph);
    // A loop whose inputs are all uniform moves out of the one around it as it
    // is.
    for (int i = 0; i < loops.size(); ++i) {
      const int first_new = graph.size();
      reports.push_back(HoistMapDefun(engine, graph, *loops[i], in_frames));
      AddLoops(graph.nodes().subspan(first_new), engine, loops);
    }
    return absl::OkStatus();
  }));
  return reports;
}

absl::StatusOr<bool> HoistOne(PassContext& context, const LoopName& name) {
  Graph* function = context.module.FindFunction(name.function);
  if (function == nullptr)
    return absl::NotFoundError(
        absl::StrCat("there is no function named '", name.function, "'"));
  const auto loop =
      std::ranges::find(function->nodes(), name.node, &Node::name);
  if (loop == function->nodes().end() || !(*loop)->Is("MapDefun")) {
    return absl::NotFoundError(
        absl::StrCat("there is no MapDefun ", function->Describe(name.node)));
  }
  InferTypes(context.module, *function);
  Engine engine(context.module, BuiltinConverters(), context.engine_options);
  context.report.loops.push_back(
      HoistMapDefun(engine, *function, **loop, HasFrames(*function)));
  return true;
}

bool WasRewritten(const LoopReport& loop) { return loop.reason.empty(); }

}  // namespace

absl::StatusOr<bool> Vectorize(PassContext& context) {
  if (context.scope.only_loop)
    return HoistOne(context, *context.scope.only_loop);
  HOIST_ASSIGN_OR_RETURN(std::vector<LoopReport> round, HoistAll(context));
  std::vector<LoopReport>& reports = context.report.loops;
  reports.insert(reports.end(), round.begin(), round.end());
  // What has moved out of an inner loop may now move out of one that stayed
  // around it.
  const auto changed_a_function = [](const LoopReport& loop) {
    return WasRewritten(loop) && !loop.function.empty();
  };
  while (std::ranges::any_of(round, changed_a_function) &&
         std::ranges::any_of(round, &LoopReport::remains)) {
    HOIST_ASSIGN_OR_RETURN(round, HoistAll(context));
    for (const LoopReport& loop : round) {
      if (!WasRewritten(loop)) continue;
      std::erase_if(reports, [&](const LoopReport& old) {
        return old.name == loop.name && old.function == loop.function;
      });
      reports.push_back(loop);
    }
  }
  // Even a loop that stays may have left the functions of an attempt behind.
  return !reports.empty();
}

}  // namespace hoist
