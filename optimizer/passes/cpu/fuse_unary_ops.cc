#include <string>
#include <string_view>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/optimizer/passes/cpu/passes.h"

namespace hoist {

namespace {

constexpr char kComposition[] = "_UnaryOpsComposition";

// The ops that `node` applies, if TensorFlow's kernel can compose them.
std::vector<std::string> OpsOf(const Node& node) {
  if (node.num_inputs() != 1 || !node.control_inputs.empty() ||
      !MayRunOnCpu(node) || IsForXla(node))
    return {};
  const DType dtype = node.Attr<DType>("T");
  if (dtype != DType::kHalf && dtype != DType::kFloat &&
      dtype != DType::kDouble)
    return {};
  if (node.Is(kComposition))
    return node.Attr<std::vector<std::string>>("op_names");
  const OpTraits& traits = TraitsOf(node);
  const bool composes =
      traits.Has(OpRole::kComposes) ||
      (dtype != DType::kHalf && traits.Has(OpRole::kComposesAboveHalf));
  return composes ? std::vector{node.op->name} : std::vector<std::string>();
}

absl::StatusOr<bool> Fuse(PassContext& context, Graph& graph) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                         graph.TopologicalOrder());
  std::vector<Node*> roots = context.RootsOf(graph);
  absl::c_copy(ColocationTargets(graph), std::back_inserter(roots));
  for (const ControlOutput& output : graph.control_outputs)
    roots.push_back(output.node);
  const Uses uses(graph, roots);

  // By id. A chain moves along to its last node, which keeps its name.
  std::vector<std::vector<std::string>> chains(graph.size());
  std::vector<bool> absorbed(graph.size());
  std::vector<bool> grew(graph.size());
  for (Node* node : order) {
    std::vector<std::string>& chain = chains[node->id] = OpsOf(*node);
    if (chain.empty()) continue;
    const Value input = node->inputs[0];
    const Node& source = *input.node();
    if (chains[source.id].empty() || source.device != node->device ||
        uses.IsRoot(&source) || uses.IsExposed(input) ||
        uses.Consumers(&source).size() != 1)
      continue;
    absl::c_move(chain, std::back_inserter(chains[source.id]));
    chain = std::move(chains[source.id]);
    node->inputs = source.inputs;
    absorbed[source.id] = grew[node->id] = true;
  }

  std::vector<Node*> kept;
  for (Node* node : order) {
    if (absorbed[node->id]) continue;
    kept.push_back(node);
    if (!grew[node->id]) continue;
    node->op = &context.module.Op(kComposition);
    node->attrs.Set("op_names", chains[node->id]);
    node->attrs.Erase("_gradient_op_type");
  }
  return graph.Prune(std::move(kept));
}

}  // namespace

absl::StatusOr<bool> FuseUnaryOps(PassContext& context) {
  bool changed = false;
  const auto compiled = CompiledByXla(context.module);
  HOIST_RETURN_IF_ERROR(
      context.module.ForEachGraph([&](Graph& graph) -> absl::Status {
        // XLA fuses by itself, and has no kernel for the composition.
        if (compiled.contains(&graph)) return absl::OkStatus();
        HOIST_ASSIGN_OR_RETURN(const bool fused, Fuse(context, graph));
        graph.modified |= fused;
        changed |= fused;
        return absl::OkStatus();
      }));
  return changed;
}

}  // namespace hoist
