#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/optimizer/pass.h"
#include "hoist/optimizer/passes/sweep.h"

namespace hoist {
namespace {

// Most nodes differ from all others in this much, which is cheap to compare.
using Edges = std::tuple<const OpSignature*, absl::InlinedVector<Value, 2>,
                         std::vector<Node*>>;

std::string Details(const Node& node) {
  // Large constants are the same only if they share their value.
  constexpr int kMaxCompared = 1024;
  if (node.Is("Const") && EstimatedSize(node.types[0]) > kMaxCompared) {
    return node.device + std::to_string(reinterpret_cast<uintptr_t>(
                             &node.attrs.Find("value")->message()));
  }
  return node.device + '\0' + AttrKey(node.attrs);
}

struct Group {
  Node* first;
  // Filled once there is a second.
  absl::flat_hash_map<std::string, Node*> by_details;
};

}  // namespace

absl::StatusOr<bool> MergeCommonNodes(PassContext& context) {
  return OnRewrittenGraphs(context.module, [&](Graph& graph) {
    absl::flat_hash_map<Edges, Group> groups;
    groups.reserve(graph.size());
    return Sweep(context.module, graph, [&](Builder&, Node& node) {
      if (node.types.empty() || !EffectsOf(context.module, node).is_pure())
        return Value();
      Group& group =
          groups
              .try_emplace(Edges{node.op, node.inputs, node.control_inputs},
                           Group{&node})
              .first->second;
      if (group.first == &node) return Value();
      if (group.by_details.empty())
        group.by_details.emplace(Details(*group.first), group.first);
      return group.by_details.emplace(Details(node), &node)
          .first->second->output(0);
    });
  });
}

}  // namespace hoist
