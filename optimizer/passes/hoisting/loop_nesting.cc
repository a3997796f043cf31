#include "hoist/optimizer/passes/hoisting/loop_nesting.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/module/call_graph.h"
#include "hoist/graph/ops/control_flow.h"

namespace hoist {
namespace {

constexpr int kMaxLoopNesting = 32;

}  // namespace

bool IsLoop(const Node& node) {
  return KindOf(node) == NodeKind::kMapDefun ||
         KindOf(node) == NodeKind::kWhile;
}

absl::Status CheckLoopNesting(Module& module) {
  // A recursive call finds 0 here, and so adds nothing.
  absl::flat_hash_map<const Graph*, int> depths;
  for (const Graph* graph : CalleesFirst(module)) {
    int deepest = 0;
    for (const Node* node : graph->nodes()) {
      for (const Graph* callee : CalledGraphs(module, *node))
        deepest = std::max(deepest, depths[callee] + (IsLoop(*node) ? 1 : 0));
      if (deepest > kMaxLoopNesting) {
        return absl::InvalidArgumentError(absl::StrCat(
            graph->Describe(node->name), ": loops are nested more than ",
            kMaxLoopNesting, " deep in it"));
      }
    }
    depths[graph] = deepest;
  }
  return absl::OkStatus();
}

}  // namespace hoist
