#include "hoist/optimizer/pipeline/pipeline.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/target/target.h"
#include "hoist/optimizer/passes/cleanup/passes.h"
#include "hoist/optimizer/passes/cpu/passes.h"
#include "hoist/optimizer/passes/datasets/passes.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/optimizer/passes/preserved_nodes.h"
#include "hoist/optimizer/reporting/drawing.h"

namespace hoist {
namespace {

constexpr Pass kPasses[] = {
    {"raise_loops",
     "Turns the map loops of version 1 control flow, as in frozen graphs, into "
     "While nodes.",
     RaiseLoops},
    {"batch_datasets", "Runs the maps and filters of a dataset on batches.",
     BatchDatasets},
    {"vectorize", "Hoists the bodies of loops over rows into batched ops.",
     Vectorize},
    {"recurrences",
     "Hoists the work on row i alone out of loops that carry state.",
     HoistOutOfRecurrences},
    {"outer_products",
     "Sums outer products, such as per-example gradients, without building "
     "them.",
     FactorOuterProducts},
    {"drop_broadcasts", "Leaves broadcasting to the pointwise ops.",
     DropBroadcasts},
    {"choose_ops",
     "Replaces hoisted ops by others that TensorFlow runs faster.", ChooseOps},
    {"simplify",
     "Cancels the reshapes, transposes and broadcasts between hoisted ops.",
     Simplify},
    {"fold_shapes", "Replaces shape arithmetic by what is known of its result.",
     FoldShapes},
    {"tighten_loops",
     "Takes invariant work and unused carries out of batched loops.",
     TightenLoops},
    {"time_row_programs",
     "Lets TensorFlow cancel the row programs that may loop for long.",
     TimeRowPrograms},
    {"common_nodes", "Merges hoisted nodes that compute the same.",
     MergeCommonNodes},
    {"fuse_row_programs",
     "Under the target hoist, makes row programs of pointwise and last-axis "
     "ops.",
     FuseRowPrograms},
    {"dead_nodes", "Removes the nodes that no fetched node needs.",
     RemoveDeadNodes},
    {"fuse_unary_ops",
     "Makes one CPU-only op, which has no gradient, of each chain of unary "
     "ops.",
     FuseUnaryOps, /*is_default=*/false},
};

using Step = std::variant<const Pass*, const CustomPass*>;

absl::StatusOr<std::vector<Step>> PlanSteps(const OptimizeOptions& options) {
  static constexpr Pass kAddFunctions{"batch_function", "",
                                      AddBatchedFunctions};
  std::vector<Step> steps;
  if (!options.batch_functions.empty()) steps.emplace_back(&kAddFunctions);
  for (const std::string& name : options.passes) {
    const size_t before = steps.size();
    for (const Pass& pass : kPasses) {
      if (name == pass.name || (name == "default" && pass.is_default))
        steps.emplace_back(&pass);
    }
    for (const CustomPass& pass : options.custom_passes) {
      if (!pass.run)
        return absl::InvalidArgumentError(
            absl::StrCat("the pass '", pass.name, "' has no function"));
      if (name == pass.name || name == "default") steps.emplace_back(&pass);
    }
    if (steps.size() == before) {
      return absl::InvalidArgumentError(
          absl::StrCat("there is no pass named '", name, "'"));
    }
  }
  return steps;
}

absl::Status Blame(std::string_view pass, const absl::Status& damage) {
  if (damage.ok()) return damage;
  return absl::InternalError(absl::StrCat(
      "the pass '", pass, "' broke the graph: ", damage.message()));
}

// TensorFlow cannot differentiate an If or a Case that is given one tensor
// twice.
void SeparateArguments(Module& module, Graph& graph) {
  for (int id = 0, size = graph.size(); id < size; ++id) {
    Node& node = *graph.nodes()[id];
    if (!node.generated ||
        (KindOf(node) != NodeKind::kIf && KindOf(node) != NodeKind::kCase))
      continue;
    absl::flat_hash_set<Value> seen;
    for (Value& argument : absl::MakeSpan(node.inputs).subspan(1)) {
      if (!seen.insert(argument).second)
        argument = AddIdentity(module, graph, node.name + "/again", argument);
    }
  }
}

bool IsRewritten(const LoopReport& loop) { return loop.reason.empty(); }

class Pipeline {
 public:
  Pipeline(proto::GraphDef& graph, const OptimizeOptions& options,
           const Scope& scope)
      : graph_(graph), options_(options), scope_(scope) {}

  absl::StatusOr<Report> Run(const std::vector<Step>& steps) {
    HOIST_RETURN_IF_ERROR(Import());
    HOIST_ASSIGN_OR_RETURN(
        preserved_,
        FindPreservedNodes(module_->top(), options_.fetch, scope_.nodes));
    MarkNamedNodes();
    const int count = static_cast<int>(steps.size());
    for (int i = 0; i < count; ++i) {
      const auto run = [&](const auto* pass) {
        if (options_.on_pass) options_.on_pass(pass->name, i + 1, count);
        return Run(*pass);
      };
      HOIST_RETURN_IF_ERROR(std::visit(run, steps[i]));
    }
    if (options_.draw) report_.dot = Draw(*module_, report_);
    WriteBack();
    module_.reset();
    return std::move(report_);
  }

  // Whether a further run might change what that one has reported. A map that
  // has stayed was weighed before the passes had finished with its body, and
  // with the loops inside and around it.
  bool HasDoubts(const Report& report) const {
    const auto& loops = report.loops;
    const auto stays = [](const LoopReport& loop) {
      return loop.remains() && !loop.is_sequential;
    };
    return std::ranges::any_of(loops, IsRewritten) &&
           (has_unreported_map_ || std::ranges::any_of(loops, stays));
  }

 private:
  absl::Status Import() {
    HOIST_ASSIGN_OR_RETURN(const Target* target,
                           Target::Named(options_.target));
    HOIST_ASSIGN_OR_RETURN(module_, Module::Import(graph_, &options_.custom_ops,
                                                   scope_.functions, *target));
    // An exporter takes no notice of what is marked for XLA.
    if (!target->is_exporter()) {
      for (const Graph* function : CompiledByXla(*module_))
        module_->SetTargetOf(*function, Target::Xla());
    }
    sources_.emplace(graph_, scope_.debug_info != nullptr
                                 ? *scope_.debug_info
                                 : graph_.debug_info());
    return absl::OkStatus();
  }

  void MarkNamedNodes() {
    for (Node* node : module_->top().nodes())
      node->is_named = preserved_.named.contains(node->name);
    for (const NodeName& name : scope_.captured) {
      Graph* function = module_->FindFunction(name.function);
      if (function == nullptr) continue;
      function->has_named_nodes =
          std::ranges::count(scope_.pinned, name.function) > 0;
      for (Node* node : function->nodes())
        node->is_named |= node->name == name.node;
    }
  }

  void WriteBack() {
    module_
        ->ForEachGraph([&](Graph& graph) {
          if (graph.modified) SeparateArguments(*module_, graph);
          return absl::OkStatus();
        })
        .IgnoreError();
    std::move(*module_).WriteBack(graph_);
  }

  absl::Status Run(const Pass& pass) {
    PassContext context{*module_,           options_,  scope_,
                        preserved_,         *sources_, report_,
                        has_unreported_map_};
    HOIST_ASSIGN_OR_RETURN(const bool changed, pass.run(context));
    if (!changed) return absl::OkStatus();
    module_->RemoveOrphanedFunctions();
    return Blame(pass.name, module_->ForEachGraph([](Graph& graph) {
      return graph.modified ? Validate(graph) : absl::OkStatus();
    }));
  }

  absl::Status Run(const CustomPass& pass) {
    WriteBack();
    HOIST_RETURN_IF_ERROR(pass.run(graph_).status());
    HOIST_RETURN_IF_ERROR(Blame(pass.name, Import()));
    MarkNamedNodes();
    return absl::OkStatus();
  }

  proto::GraphDef& graph_;
  const OptimizeOptions& options_;
  const Scope& scope_;

  std::unique_ptr<Module> module_;
  PreservedNodes preserved_;
  std::optional<SourceMap> sources_;
  Report report_;
  bool has_unreported_map_ = false;
};

// Adds what a `later` run has done. Returns whether it has rewritten a loop.
bool AddNews(Report& report, Report later) {
  std::ranges::move(later.fused, std::back_inserter(report.fused));
  std::erase_if(later.loops, std::not_fn(IsRewritten));
  if (later.loops.empty()) return false;
  for (const LoopReport& loop : later.loops) EntryFor(report, loop) = loop;
  report.dot = std::move(later.dot);
  return true;
}

// Runs the built-in `steps` until they would change nothing more.
absl::StatusOr<Report> Settle(proto::GraphDef& graph, OptimizeOptions options,
                              const Scope& scope, std::vector<Step> steps) {
  constexpr int kMostRepeats = 3;
  Pipeline first(graph, options, scope);
  HOIST_ASSIGN_OR_RETURN(Report report, first.Run(steps));
  if (!first.HasDoubts(report)) return report;
  if (!options.batch_functions.empty()) steps.erase(steps.begin());
  options.on_pass = nullptr;
  for (int i = 0; i < kMostRepeats; ++i) {
    // One that fails leaves the graph as the run before has made it.
    absl::StatusOr<Report> later = Pipeline(graph, options, scope).Run(steps);
    if (!later.ok() || !AddNews(report, *std::move(later))) break;
  }
  return report;
}

}  // namespace

absl::Span<const Pass> BuiltinPasses() { return kPasses; }

absl::StatusOr<Report> RunPipeline(proto::GraphDef& graph,
                                   const OptimizeOptions& options,
                                   const Scope& scope) {
  if (options.max_batch < 0)
    return absl::InvalidArgumentError("max_batch cannot be negative");
  if (options.memory_budget < 0)
    return absl::InvalidArgumentError("memory_budget cannot be negative");
  HOIST_ASSIGN_OR_RETURN(const std::vector<Step> steps, PlanSteps(options));
  // Hoist's own passes change the message only once all have succeeded.
  if (std::ranges::none_of(steps, [](const Step& step) {
        return std::holds_alternative<const CustomPass*>(step);
      })) {
    return Settle(graph, options, scope, steps);
  }
  proto::GraphDef copy = graph;
  HOIST_ASSIGN_OR_RETURN(Report report,
                         Pipeline(copy, options, scope).Run(steps));
  graph = std::move(copy);
  return report;
}

}  // namespace hoist
