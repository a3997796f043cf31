#include "hoist/optimizer/loop_nesting.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/control_flow.h"

namespace hoist {
namespace {

constexpr int kMaxLoopNesting = 32;

struct Call {
  const Node* node;
  const Graph* callee;
};

// A graph on the stack of a depth-first search.
struct Frame {
  const Graph* graph;
  std::vector<Call> pending;
  int deepest = 0;
};

Frame FrameFor(Module& module, const Graph& graph) {
  Frame frame{&graph};
  for (const Node* node : graph.nodes()) {
    module.ForEachCallee(*node, [&](std::string_view name) {
      if (const Graph* callee = module.FindFunction(name))
        frame.pending.push_back({node, callee});
    });
  }
  return frame;
}

}  // namespace

bool IsLoop(const Node& node) {
  return KindOf(node) == NodeKind::kMapDefun ||
         KindOf(node) == NodeKind::kWhile;
}

absl::Status CheckLoopNesting(Module& module) {
  // It is 0 while a graph is on the stack, so recursion adds nothing.
  absl::flat_hash_map<const Graph*, int> depth;
  return module.ForEachGraph([&](const Graph& root) {
    std::vector<Frame> stack;
    const auto enter = [&](const Graph& graph) {
      const bool is_new = depth.emplace(&graph, 0).second;
      if (is_new) stack.push_back(FrameFor(module, graph));
      return is_new;
    };
    enter(root);
    while (!stack.empty()) {
      auto& [graph, pending, deepest] = stack.back();
      if (pending.empty()) {
        depth.at(graph) = deepest;
        stack.pop_back();
        continue;
      }
      const auto [node, callee] = pending.back();
      if (enter(*callee)) continue;
      pending.pop_back();
      const int below = depth.at(callee) + (IsLoop(*node) ? 1 : 0);
      if (below > kMaxLoopNesting) {
        return absl::InvalidArgumentError(absl::StrCat(
            graph->Describe(node->name), ": loops are nested more than ",
            kMaxLoopNesting, " deep in it"));
      }
      deepest = std::max(deepest, below);
    }
    return absl::OkStatus();
  });
}

}  // namespace hoist
