#include "hoist/graph/module/call_graph.h"

#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"

namespace hoist {

std::vector<Graph*> CalleesFirst(Module& module) {
  // Chains of calls can be too long for the machine's stack.
  struct Frame {
    Graph* graph;
    std::vector<Graph*> pending;
  };
  std::vector<Graph*> order;
  absl::flat_hash_set<const Graph*> seen;
  std::vector<Frame> stack;
  const auto enter = [&](Graph& graph) {
    if (!seen.insert(&graph).second) return;
    Frame& frame = stack.emplace_back(Frame{&graph});
    for (const Node* node : graph.nodes()) {
      for (Graph* callee : CalledGraphs(module, *node))
        frame.pending.push_back(callee);
    }
  };
  module
      .ForEachGraph([&](Graph& root) {
        for (enter(root); !stack.empty();) {
          auto& [graph, pending] = stack.back();
          if (pending.empty()) {
            order.push_back(graph);
            stack.pop_back();
          } else {
            Graph& callee = *pending.back();
            pending.pop_back();
            enter(callee);
          }
        }
        return absl::OkStatus();
      })
      .IgnoreError();
  return order;
}

std::vector<Graph*> CalledGraphs(Module& module, const Node& node) {
  std::vector<Graph*> graphs;
  module.ForEachCallee(node, [&](std::string_view name) {
    if (Graph* callee = module.FindFunction(name)) graphs.push_back(callee);
  });
  return graphs;
}

}  // namespace hoist
