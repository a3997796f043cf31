#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/control_flow.h"
#include "hoist/graph/inference.h"
#include "hoist/graph/status_macros.h"
#include "hoist/graph/uses.h"
#include "hoist/optimizer/loop_nesting.h"
#include "hoist/optimizer/pass.h"
#include "hoist/optimizer/placement.h"
#include "hoist/vectorization/loop_outputs.h"
#include "hoist/vectorization/map_defun.h"
#include "hoist/vectorization/map_fn.h"

namespace hoist {
namespace {

constexpr char kCompiled[] =
    "XLA compiles it, and some batched ops would behave differently there";

class GraphVectorizer {
 public:
  GraphVectorizer(PassContext& context, Engine& engine, Graph& graph,
                  std::vector<LoopReport>& reports)
      : context_(context), engine_(engine), graph_(graph), reports_(reports) {}

  // Outer loops come first. The loops that their bodies bring out come next:
  // inner maps, and loops whose inputs are all uniform.
  void Run(bool is_compiled) {
    std::vector<Node*> loops = LoopsAmong(graph_.nodes());
    if (loops.empty()) return;
    if (!graph_.modified) InferTypes(context_.module, graph_);
    in_frames_ = HasFrames(graph_);
    while (!loops.empty()) {
      const int first_new = graph_.size();
      const Uses uses = FindUses();
      for (Node* loop : loops) Hoist(uses, *loop, is_compiled);
      loops = LoopsAmong(graph_.nodes().subspan(first_new));
      RemoveDead(loops);
    }
  }

 private:
  std::vector<Node*> LoopsAmong(absl::Span<Node* const> nodes) const {
    std::vector<Node*> loops;
    for (Node* node : nodes) {
      if (!IsLoop(*node)) continue;
      const std::vector<FunctionRef> callees = CalleesOf(*node);
      if (!callees.empty() &&
          !engine_.leftover_bodies().contains(callees.back().name))
        loops.push_back(node);
    }
    return loops;
  }

  Uses FindUses() const {
    std::vector<Node*> roots = context_.RootsOf(graph_);
    Uses with_strays(graph_, roots);
    if (std::erase_if(roots, [&](const Node* node) {
          return !context_.preserved.named.contains(node->name) &&
                 IsStrayIdentity(with_strays, *node);
        }) == 0) {
      return with_strays;
    }
    return {graph_, roots};
  }

  void Hoist(const Uses& uses, Node& loop, bool is_compiled) {
    const bool is_while = KindOf(loop) == NodeKind::kWhile;
    // One that Hoist wrote is batched already, or was reported with its map.
    const bool is_ours = is_while && loop.generated;
    LoopReport report =
        is_compiled || IsForXla(loop) ? LoopReport{.name = loop.name,
                                                   .op = loop.op->name,
                                                   .function = graph_.name,
                                                   .reason = kCompiled}
        : is_while ? HoistWhile(engine_, graph_, uses, loop, in_frames_, dead_)
                   : HoistMapDefun(engine_, graph_, loop, in_frames_);
    if (!is_ours || report.reason.empty())
      reports_.push_back(std::move(report));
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
  Graph& graph_;
  std::vector<LoopReport>& reports_;
  bool in_frames_ = false;
  std::vector<Node*> dead_;
};

absl::StatusOr<std::vector<LoopReport>> HoistAll(PassContext& context) {
  Engine engine = context.MakeEngine();
  std::vector<LoopReport> reports;
  HOIST_RETURN_IF_ERROR(ForEachGraphAndCompiler(
      context.module, [&](Graph& graph, bool is_compiled) {
        GraphVectorizer(context, engine, graph, reports).Run(is_compiled);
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
  Engine engine = context.MakeEngine();
  context.report.loops.push_back(
      HoistMapDefun(engine, *function, **loop, HasFrames(*function)));
  return true;
}

bool WasRewritten(const LoopReport& loop) { return loop.reason.empty(); }

}  // namespace

absl::StatusOr<bool> Vectorize(PassContext& context) {
  HOIST_RETURN_IF_ERROR(CheckLoopNesting(context.module));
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
    const absl::flat_hash_set<std::string> earlier =
        std::exchange(context.leftover_bodies, {});
    HOIST_ASSIGN_OR_RETURN(round, HoistAll(context));
    context.leftover_bodies.insert(earlier.begin(), earlier.end());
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
