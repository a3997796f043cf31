// Hoists the maps of a module, in three sweeps over its graphs.
//
//   1. Callers first, each loop is tried once. An outer map is then batched
//      while the loops inside it are as the user wrote them.
//   2. Callees first, a loop is tried again if one inside it has been hoisted.
//   3. The functions which that has made get their turn, as in 1.
//
// Hoisting a map brings out further loops, and still each sweep ends. Count how
// deeply the loops that Hoist has not written itself are nested. All that comes
// out of a map is either a version of a loop inside it, whose count is lower,
// or is Hoist's own: no map, or marked as a leftover. A leftover is never
// turned inside out, and is hoisted only where nothing of it remains.

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/call_graph.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/optimizer/passes/hoisting/loop_nesting.h"
#include "hoist/optimizer/passes/hoisting/make_engine.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/loops/gradient_loops.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/loops/loop_outputs.h"
#include "hoist/vectorization/maps/map_defun.h"
#include "hoist/vectorization/maps/map_fn.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// Tells the user of each loop and of each cause once.
class Reporter {
 public:
  explicit Reporter(std::vector<LoopReport>& reports) : reports_(reports) {}

  // A loop that Hoist wrote is batched already, or was reported with its map.
  void Add(LoopReport report, bool is_ours) {
    bool has_news = !report.remains();
    for (const LeftoverNode& node : report.left) {
      if (node.is_cause)
        has_news |= causes_.emplace(node.op, node.reason, node.location).second;
    }
    if (is_ours && (!report.reason.empty() || !has_news)) return;
    const auto [entry, is_new] =
        positions_.try_emplace({report.function, report.name}, reports_.size());
    // Until they are exported, Hoist's own loops may share a name.
    if (is_new || is_ours) {
      reports_.push_back(std::move(report));
    } else {
      reports_[entry->second] = std::move(report);
    }
  }

 private:
  std::vector<LoopReport>& reports_;
  absl::flat_hash_map<std::pair<std::string, std::string>, size_t> positions_;
  absl::flat_hash_set<std::tuple<std::string, std::string, std::string>>
      causes_;
};

std::vector<Node*> LoopsToTry(absl::Span<Node* const> nodes) {
  std::vector<Node*> loops;
  for (Node* node : nodes) {
    const LoopPurpose purpose = PurposeOf(*node);
    // A leftover of an earlier run may have had other options or converters.
    if (IsLoop(*node) && !CalleesOf(*node).empty() &&
        (purpose == LoopPurpose::kNone ||
         (purpose == LoopPurpose::kLeftover && !node->generated)))
      loops.push_back(node);
  }
  return loops;
}

// Whether hoisting `loop` changes who uses the outputs of another.
bool FollowsLoop(const Node& loop) {
  return std::ranges::any_of(loop.inputs, [](Value input) {
    const Node& source = *SkipIdentities(input).node();
    return KindOf(source) == NodeKind::kWhile || source.Is("TensorListStack");
  });
}

class GraphVectorizer {
 public:
  GraphVectorizer(PassContext& context, Engine& engine, Reporter& reporter,
                  Graph& graph)
      : context_(context),
        engine_(engine),
        reporter_(reporter),
        graph_(graph) {}

  // Tries `loops`, and then those that their bodies bring out: inner maps, and
  // loops whose inputs are all uniform. Returns whether any was hoisted.
  bool Run(std::vector<Node*> loops) {
    if (!graph_.modified) InferTypes(context_.module, graph_);
    in_frames_ = HasFrames(graph_);
    bool hoisted = false;
    while (!loops.empty()) {
      const int first_new = graph_.size();
      Uses uses = FindUses();
      // The loop of a gradient goes first, and takes its lists with it.
      if (std::ranges::any_of(
              loops, [](const Node* loop) { return TakesListFromLoop(*loop); }))
        std::ranges::reverse(loops);
      for (Node* loop : loops) {
        const bool follows_loop = FollowsLoop(*loop);
        if (!Try(uses, *loop)) continue;
        hoisted = true;
        if (follows_loop) uses = FindUses();
      }
      loops = LoopsToTry(graph_.nodes().subspan(first_new));
      RemoveDead(loops);
    }
    return hoisted;
  }

 private:
  Uses FindUses() const {
    std::vector<Node*> roots = context_.RootsOf(graph_);
    Uses with_strays(graph_, roots);
    if (std::erase_if(roots, [&](const Node* node) {
          return !node->is_named && IsStrayIdentity(with_strays, *node);
        }) == 0) {
      return with_strays;
    }
    return {graph_, roots};
  }

  absl::Status Hoist(const Uses& uses, Node& loop, LoopReport& report) {
    if (IsForXla(loop))
      return Stays(
          "it belongs to a cluster for XLA or a TPU, and new nodes would not",
          "Put it in a tf.function, or use hoist.vectorized_map for it.");
    return KindOf(loop) == NodeKind::kWhile
               ? HoistWhile(engine_, graph_, uses, loop, in_frames_, report,
                            dead_)
               : HoistMapDefun(engine_, graph_, loop, in_frames_, report);
  }

  bool Try(const Uses& uses, Node& loop) {
    const bool is_while = KindOf(loop) == NodeKind::kWhile;
    const bool is_ours = loop.generated && (is_while || IsLeftover(loop));
    LoopReport report = context_.ReportOn(graph_, loop);
    const absl::Status outcome = Hoist(uses, loop, report);
    NoteOutcome(outcome, report);
    report.is_sequential = !outcome.ok() && is_while &&
                           !WorksOnRows(context_.module, graph_, loop);
    context_.has_unreported_map |=
        is_ours && !outcome.ok() && !report.is_sequential;
    if (report.is_sequential) report.advice.clear();
    reporter_.Add(std::move(report), is_ours);
    return outcome.ok();
  }

  void RemoveDead(std::vector<Node*>& pending) {
    const absl::flat_hash_set<const Node*> dead(dead_.begin(), dead_.end());
    dead_.clear();
    if (dead.empty()) return;
    std::vector<Node*> kept(graph_.nodes().begin(), graph_.nodes().end());
    std::vector<bool> is_dead(graph_.size());
    // A dead loop may have been rewritten, too.
    for (const Node* node : graph_.TopologicalOrder().value_or(kept)) {
      is_dead[node->id] = dead.contains(node);
      node->ForEachPredecessor([&](const Node* before) {
        is_dead[node->id] = is_dead[node->id] || is_dead[before->id];
      });
    }
    const auto goes = [&](const Node* node) -> bool {
      return is_dead[node->id];
    };
    std::erase_if(kept, goes);
    std::erase_if(pending, goes);
    graph_.Prune(std::move(kept));
  }

  PassContext& context_;
  Engine& engine_;
  Reporter& reporter_;
  Graph& graph_;
  bool in_frames_ = false;
  std::vector<Node*> dead_;
};

class ModuleVectorizer {
 public:
  explicit ModuleVectorizer(PassContext& context)
      : context_(context), reporter_(context.report.loops) {}

  absl::Status SweepInwards() {
    engines_.clear();
    return context_.module.ForEachGraph([&](Graph& graph) {
      if (visited_.insert(&graph).second) Try(graph, LoopsToTry(graph.nodes()));
      return absl::OkStatus();
    });
  }

  void SweepOutwards() {
    engines_.clear();
    for (Graph* graph : CalleesFirst(context_.module)) {
      std::vector<Node*> loops;
      for (Node* node : graph->nodes()) {
        const auto has_changed = [&](const Graph* callee) {
          return changed_.contains(callee);
        };
        if (std::ranges::none_of(CalledGraphs(context_.module, *node),
                                 has_changed))
          continue;
        changed_.insert(graph);
        if (IsLoop(*node) &&
            (PurposeOf(*node) == LoopPurpose::kNone || IsLeftover(*node)))
          loops.push_back(node);
      }
      Try(*graph, std::move(loops));
    }
  }

 private:
  void Try(Graph& graph, std::vector<Node*> loops) {
    if (loops.empty()) return;
    const Target& target = context_.module.TargetOf(graph);
    const Module::Retarget own(context_.module, target);
    Engine& engine =
        engines_.try_emplace(&target, MakeEngine(context_)).first->second;
    if (GraphVectorizer(context_, engine, reporter_, graph)
            .Run(std::move(loops)))
      changed_.insert(&graph);
  }

  PassContext& context_;
  Reporter reporter_;
  // Each sweep has its own, since they remember functions as they were.
  absl::node_hash_map<const Target*, Engine> engines_;
  absl::flat_hash_set<const Graph*> visited_;
  // The graphs in or below which a loop has been hoisted.
  absl::flat_hash_set<const Graph*> changed_;
};

absl::StatusOr<bool> HoistOne(PassContext& context, const NodeName& name) {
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
  Engine engine = MakeEngine(context);
  LoopReport& report =
      context.report.loops.emplace_back(context.ReportOn(*function, **loop));
  NoteOutcome(
      HoistMapDefun(engine, *function, **loop, HasFrames(*function), report),
      report);
  return true;
}

}  // namespace

absl::StatusOr<bool> Vectorize(PassContext& context) {
  HOIST_RETURN_IF_ERROR(CheckLoopNesting(context.module));
  if (context.scope.only_loop)
    return HoistOne(context, *context.scope.only_loop);
  ModuleVectorizer vectorizer(context);
  HOIST_RETURN_IF_ERROR(vectorizer.SweepInwards());
  vectorizer.SweepOutwards();
  HOIST_RETURN_IF_ERROR(vectorizer.SweepInwards());
  // Even a loop that stays may have left the functions of an attempt behind.
  return !context.report.loops.empty();
}

}  // namespace hoist
