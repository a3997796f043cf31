// Each batch takes the maps before it, as far back as they can move. A map or
// filter that none has taken may get batches of its own, which are split again.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/call_graph.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/optimizer/passes/datasets/batched_stages.h"
#include "hoist/optimizer/passes/datasets/hazards.h"
#include "hoist/optimizer/passes/datasets/passes.h"
#include "hoist/optimizer/passes/hoisting/make_engine.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

bool MakesBatches(const Node& stage) {
  const StageKind kind = StageKindOf(stage);
  return kind == StageKind::kBatch || kind == StageKind::kPaddedBatch ||
         kind == StageKind::kMapAndBatch;
}

class Planner {
 public:
  explicit Planner(PassContext& context)
      : context_(context),
        module_(context.module),
        engine_(MakeEngine(context)) {}

  absl::StatusOr<bool> Run() {
    std::vector<Graph*> graphs;
    HOIST_RETURN_IF_ERROR(module_.ForEachGraph([&](Graph& graph) {
      for (const Node* node : graph.nodes()) {
        ignores_errors_ |= node->op->name.ends_with("IgnoreErrorsDataset");
        if ((WorksOnElements(*node) || MakesBatches(*node)) &&
            (graphs.empty() || graphs.back() != &graph))
          graphs.push_back(&graph);
      }
      return absl::OkStatus();
    }));
    for (Graph* graph : graphs) {
      if (!HasFrames(*graph)) HOIST_RETURN_IF_ERROR(Plan(*graph));
    }
    return !graphs.empty();
  }

 private:
  absl::Status Plan(Graph& graph) {
    if (!graph.modified) InferTypes(module_, graph);
    HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                           graph.TopologicalOrder());
    const auto first_report = std::ssize(context_.report.loops);
    for (Node* stage : order | std::views::reverse) {
      if (done_.contains(stage)) continue;
      if (MakesBatches(*stage)) {
        BatchBefore(graph, *stage);
      } else if (WorksOnElements(*stage) && !IsPlanned(*stage)) {
        BatchAlone(graph, *stage);
      }
    }
    std::ranges::reverse(context_.report.loops |
                         std::views::drop(first_report));
    if (graph.modified) PruneGenerated(module_, graph);
    return absl::OkStatus();
  }

  // A stage that was made eagerly has no place of its own, but its function
  // has.
  LoopReport ReportOn(const Graph& graph, const Node& stage) const {
    LoopReport report = context_.ReportOn(graph, stage);
    for (const Graph* function : CalledGraphs(module_, stage)) {
      for (const Node* node : function->nodes()) {
        if (report.location.empty())
          report.location = context_.sources.Locate(*node);
      }
    }
    return report;
  }

  void BatchBefore(Graph& graph, Node& batch) {
    TakeMaps(graph, batch);
    if (const auto failure = failures_.find(&batch); failure != failures_.end())
      context_.report.loops.push_back(failure->second);
  }

  void BatchAlone(Graph& graph, Node& stage) {
    LoopReport report = ReportOn(graph, stage);
    if (GivesBatches(stage.inputs[0])) {
      report.reason = "its elements are batches already";
      report.is_preferred = true;
    } else if (graph.attrs.Get<bool>("_tf_data_function")) {
      NoteOutcome(Stays("it belongs to a dataset that is made for each element",
                        "Move it behind the flat_map or interleave."),
                  report);
    } else {
      TakeMaps(graph, stage);
      if (done_.contains(&stage)) return ReportScansOf(graph, stage);
    }
    const auto failure = failures_.find(&stage);
    context_.report.loops.push_back(failure != failures_.end() ? failure->second
                                                               : report);
  }

  // The map is batched, but the user should know what takes the gain back.
  void ReportScansOf(const Graph& graph, const Node& stage) {
    for (const Node* scan : graph.nodes()) {
      if (!scan->Is("ScanDataset") || scan->inputs.empty() ||
          SkipIdentities(scan->inputs[0]).node() != &stage)
        continue;
      NoteOutcome(Stays("it carries state from one element to the next, so the "
                        "batches before it are split again",
                        kBatchFirst),
                  context_.report.loops.emplace_back(ReportOn(graph, *scan)));
    }
  }

  // Tries all the maps that can reach `end`, and then fewer and fewer.
  void TakeMaps(Graph& graph, Node& end) {
    const Uses uses(graph, context_.RootsOf(graph));
    absl::flat_hash_set<const Node*> kept;
    while (true) {
      Rewriter b(module_, graph, end);
      const Stream stream = StreamPuller(b, uses, kept).PullInto(end);
      if (!b.status().ok() && stream.maps.empty()) return;
      LoopReport report =
          ReportOn(graph, stream.maps.empty() ? end : *stream.maps.back());
      const absl::StatusOr<BatchedStages> stages =
          Attempt(b, uses, stream, end, report);
      if (stages.ok() && b.Become(*stages->last.node()).ok()) {
        Retire(graph, stream, end, std::move(report));
        return;
      }
      if (stream.maps.empty()) return;
      // The reason that a map has for itself says the most.
      if (stream.maps.size() == 1 && !stages.ok()) {
        NoteOutcome(stages.status(), report);
        failures_.try_emplace(stream.maps[0], std::move(report));
      }
      if (stream.maps[0] == &end) return;
      kept.insert(stream.maps[0]);
    }
  }

  absl::StatusOr<BatchedStages> Attempt(Builder& b, const Uses& uses,
                                        const Stream& stream, const Node& end,
                                        LoopReport& report) {
    HOIST_RETURN_IF_ERROR(b.status());
    HOIST_RETURN_IF_ERROR(CheckEffects(context_, stream, DropsRemainder(end)));
    if (ignores_errors_ && !stream.maps.empty())
      HOIST_RETURN_IF_ERROR(CheckErrorsAreNotIgnored(b.graph(), uses, end));
    if (MakesBatches(end))
      return MapAfterBatch(b, engine_, uses, stream, end, report);
    HOIST_ASSIGN_OR_RETURN(const BatchedStages stages,
                           MapOnOwnBatches(b, engine_, stream, end, report));
    HOIST_RETURN_IF_ERROR(
        CheckReadingAhead(module_, uses, stream, end, stages.may_fail));
    return stages;
  }

  void Retire(Graph& graph, const Stream& stream, Node& end,
              LoopReport report) {
    done_.insert(&end);
    const std::string last = report.name;
    context_.report.loops.push_back(std::move(report));
    for (Node* map : stream.maps | std::views::reverse) {
      failures_.erase(map);
      const bool is_new = done_.insert(map).second;
      if (map == stream.maps.back() || !is_new) continue;
      context_.report.loops.emplace_back(ReportOn(graph, *map))
          .notes.push_back(absl::StrCat("it is merged into '", last, "'"));
    }
    for (Node* stage : stream.replaced) {
      done_.insert(stage);
      Forward(module_, *stage, {}, {});
    }
  }

  PassContext& context_;
  Module& module_;
  Engine engine_;
  bool ignores_errors_ = false;
  absl::flat_hash_set<const Node*> done_;
  absl::flat_hash_map<const Node*, LoopReport> failures_;
};

}  // namespace

absl::StatusOr<bool> BatchDatasets(PassContext& context) {
  if (context.scope.only_loop) return false;
  // A pipeline runs on TensorFlow's CPU kernels, wherever the model does.
  const Target& target = context.module.target();
  const Module::Retarget on_host(
      context.module, target.runs_cpu_kernels() ? target : Target::Stock());
  return Planner(context).Run();
}

}  // namespace hoist
