#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/graph/v1/frames.h"
#include "hoist/graph/v1/raise.h"
#include "hoist/graph/v1/tensor_arrays.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/recurrences/recurrence.h"

namespace hoist {
namespace {

// The outermost frame around `region`, or -1.
int OutermostFrame(const Frames& frames, Region region) {
  int frame = -1;
  for (; region.construct >= 0;
       region = frames.constructs()[region.construct].parent) {
    if (frames.constructs()[region.construct].is_frame())
      frame = region.construct;
  }
  return frame;
}

// A loop is worth raising if it is a map, has one inside, or has work to hoist
// all the same.
absl::Status TryToRaise(PassContext& context, Graph& graph,
                        const Frames& frames, int frame,
                        const std::vector<Node*>& members) {
  for (const Node* node : members) {
    if (node->Is("TensorArrayWriteV3"))
      return absl::UnimplementedError(
          "it uses a TensorArray of TensorFlow 1 in another way than to read "
          "or to gather its rows");
    if (node->is_named)
      return absl::UnimplementedError(absl::StrCat(
          "its node '", node->name, "' is named elsewhere, and must survive"));
  }
  HOIST_ASSIGN_OR_RETURN(
      const RaisedLoop raised,
      RaiseLoop(context.module, graph, frames, frame, members));
  absl::Status is_map;
  for (Node* loop : raised.whiles) {
    is_map = AnalyzeLoop(context.module, graph, *loop).status();
    if (is_map.ok()) break;
  }
  if (!is_map.ok() && !Recurrence::Of(context.module, *raised.whiles.back()))
    return is_map;
  for (const auto& [exit, value] : raised.exits) {
    exit->control_inputs.clear();
    exit->attrs.Erase("_class");
    Forward(context.module, *exit, {value}, {});
  }
  return absl::OkStatus();
}

std::vector<ArrayAsList> ConvertArrays(Module& module, Graph& graph) {
  const Uses uses(graph, {});
  std::vector<ArrayAsList> converted;
  for (int id = 0, size = graph.size(); id < size; ++id) {
    Node& node = *graph.nodes()[id];
    if (!node.Is("TensorArrayV3")) continue;
    if (std::optional<ArrayAsList> list =
            ArrayAsList::Convert(module, graph, uses, node))
      converted.push_back(*std::move(list));
  }
  // What is read from one array may fill the next, whose length shows only now.
  for (bool is_stale = !converted.empty(); is_stale;) {
    InferTypes(module, graph);
    is_stale = false;
    for (ArrayAsList& array : converted) is_stale |= array.FillAtOnce(module);
  }
  return converted;
}

absl::StatusOr<bool> RaiseIn(PassContext& context, Graph& graph) {
  const auto found = std::ranges::find_if(
      graph.nodes(), [](const Node* node) { return node->Is("Enter"); });
  if (found == graph.nodes().end()) return false;
  const Node& first_enter = **found;
  const auto report = [&](const Node& enter, const absl::Status& why) {
    LoopReport& loop =
        context.report.loops.emplace_back(context.ReportOn(graph, enter));
    loop.name = enter.Attr<std::string>("frame_name");
    loop.op = "Enter";
    NoteOutcome(why, loop);
  };
  if (!graph.modified) InferTypes(context.module, graph);
  Transaction conversion(graph);
  std::vector<ArrayAsList> arrays = ConvertArrays(context.module, graph);
  const absl::StatusOr<Frames> frames = Frames::Analyze(graph);
  if (!frames.ok()) {
    for (ArrayAsList& array : arrays) std::move(array).Undo();
    report(first_enter, frames.status());
    return false;
  }
  std::vector<std::vector<Node*>> members(frames->constructs().size());
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  std::vector<int> owners(graph.size());
  for (Node* node : order) {
    owners[node->id] =
        OutermostFrame(*frames, node->op->name.ends_with("Enter")
                                    ? frames->RegionOf(node->output(0))
                                    : frames->RegionOf(node));
    if (owners[node->id] >= 0) members[owners[node->id]].push_back(node);
  }

  std::vector<bool> is_raised(members.size());
  std::vector<Node*> whiles;
  for (int frame = 0; frame < members.size(); ++frame) {
    if (members[frame].empty()) continue;
    Transaction attempt(graph);
    const absl::Status status =
        TryToRaise(context, graph, *frames, frame, members[frame]);
    is_raised[frame] = status.ok();
    if (status.ok()) {
      attempt.Commit();
      whiles.push_back(attempt.added().back());
    } else {
      report(*frames->constructs()[frame].entries[0], status);
    }
  }
  const auto goes = [&](const Node* node) {
    return owners[node->id] >= 0 && is_raised[owners[node->id]];
  };
  for (ArrayAsList& array : arrays) {
    if (std::ranges::none_of(array.changes(), goes,
                             &std::pair<Node*, Node>::first))
      std::move(array).Undo();
  }
  // Even an attempt leaves functions behind.
  if (whiles.empty()) return true;
  conversion.Commit();

  std::vector<Node*> kept;
  absl::flat_hash_set<std::string> names;
  for (Node* node : order) {
    if (goes(node)) continue;
    kept.push_back(node);
    names.insert(node->name);
  }
  // It is the user's own loop, and is reported as one.
  for (Node* loop : whiles) loop->generated = !names.insert(loop->name).second;
  graph.Prune(std::move(kept));
  graph.modified = true;
  InferTypes(context.module, graph);
  return true;
}

}  // namespace

absl::StatusOr<bool> RaiseLoops(PassContext& context) {
  bool changed = false;
  if (context.scope.only_loop) return false;
  HOIST_RETURN_IF_ERROR(
      context.module.ForEachGraph([&](Graph& graph) -> absl::Status {
        HOIST_ASSIGN_OR_RETURN(const bool changed_here,
                               RaiseIn(context, graph));
        changed |= changed_here;
        return absl::OkStatus();
      }));
  return changed;
}

}  // namespace hoist
