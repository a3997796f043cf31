// Makes row programs of the pointwise and last-axis work that is in none yet:
// what the user has batched, and maps whose rows are large or have no static
// shape.

#include <algorithm>
#include <iterator>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/compiler/clusters.h"
#include "hoist/compiler/program_of.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/optimizer/passes/cpu/passes.h"

namespace hoist {
namespace {

bool Works(const Node* node) {
  return !TraitsOf(*node).Has(OpRole::kDoesNoWork);
}

// Returns whether the cluster's last node now hands on a program's result.
bool FuseCluster(PassContext& context, Graph& graph,
                 const compiler::Cluster& cluster) {
  Module& module = context.module;
  Node& root = *cluster.nodes.back();
  const TensorType type = root.types[0];
  const Dims& dims = type.shape.dims();
  const Dim rows =
      Shape(Dims(dims.begin(), dims.begin() + cluster.leading)).NumElements();
  const std::optional<compiler::RowFunction> row = ForOneRow(module, cluster);
  if (!row) return false;
  const absl::StatusOr<std::string> program =
      compiler::ProgramOf(module, row->graph, row->varies, rows);
  if (!program.ok()) return false;
  std::vector<HoistedNode> nodes;
  nodes.reserve(cluster.nodes.size());
  for (const Node* node : cluster.nodes)
    nodes.push_back({node->name, node->op->name, graph.name, true});
  Rewriter r(module, graph, root);
  const Value result = r.Op(kRowsOp, row->inputs,
                            {{"program", *program},
                             {"Tout", std::vector{type.dtype}},
                             {"_output_shapes", std::vector{type.shape}}});
  if (!r.Forward({result}).ok()) return false;
  std::ranges::move(nodes, std::back_inserter(context.report.fused));
  return true;
}

absl::StatusOr<bool> FuseClusters(PassContext& context, Graph& graph) {
  if (!graph.modified) InferTypes(context.module, graph);
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  std::vector<Node*> roots = context.RootsOf(graph);
  std::ranges::copy(ColocationTargets(graph), std::back_inserter(roots));
  const Uses uses(graph, roots);
  const compiler::ClusterFinder finder(context.module, uses, order);
  std::vector<bool> is_taken(graph.size());
  std::vector<compiler::Cluster> clusters;
  for (Node* node : order | std::views::reverse) {
    if (is_taken[node->id] || !uses.IsLive(node)) continue;
    compiler::Cluster cluster = finder.At(*node);
    if (!context.module.costs().Fuses(
            std::ranges::count_if(cluster.nodes, Works)))
      continue;
    for (const Node* member : cluster.nodes) is_taken[member->id] = true;
    clusters.push_back(std::move(cluster));
  }

  absl::flat_hash_set<const Node*> absorbed;
  for (const compiler::Cluster& cluster : clusters | std::views::reverse) {
    if (FuseCluster(context, graph, cluster))
      absorbed.insert(cluster.nodes.begin(), cluster.nodes.end() - 1);
  }
  if (absorbed.empty()) return false;
  std::vector<Node*> kept(graph.nodes().begin(), graph.nodes().end());
  std::erase_if(kept,
                [&](const Node* node) { return absorbed.contains(node); });
  graph.Prune(std::move(kept));
  return true;
}

}  // namespace

absl::StatusOr<bool> FuseRowPrograms(PassContext& context) {
  if (!context.module.target().has_row_programs) return false;
  bool changed = false;
  const auto for_xla = CompiledByXla(context.module);
  HOIST_RETURN_IF_ERROR(
      context.module.ForEachGraph([&](Graph& graph) -> absl::Status {
        if (for_xla.contains(&graph) || HasFrames(graph) ||
            ImplementsInterface(graph))
          return absl::OkStatus();
        HOIST_ASSIGN_OR_RETURN(const bool fused, FuseClusters(context, graph));
        changed |= fused;
        return absl::OkStatus();
      }));
  return changed;
}

}  // namespace hoist
