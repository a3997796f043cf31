#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/replacements.h"
#include "hoist/optimizer/passes/cleanup/passes.h"

namespace hoist {
namespace {

// Most nodes differ from all others in this much, which is cheap to compare.
using Edges = std::tuple<const OpSignature*, absl::InlinedVector<Value, 2>,
                         std::vector<Node*>>;

std::string Details(const Node& node) {
  // Large constants are the same only if they share their value.
  constexpr int kMaxCompared = 1024;
  if (node.Is("Const") &&
      node.types[0].shape.NumElements().value() > kMaxCompared) {
    return node.device + std::to_string(reinterpret_cast<uintptr_t>(
                             &node.attrs.Find("value")->message()));
  }
  return node.device + '\0' + AttrKey(node.attrs);
}

class KnownNodes {
 public:
  explicit KnownNodes(int expected) { groups_.reserve(expected); }

  // The first node that computes what `node` does, which may be itself.
  Node& FirstLike(Node& node) {
    Group& group =
        groups_
            .try_emplace(Edges{node.op, node.inputs, node.control_inputs},
                         Group{&node})
            .first->second;
    if (group.first == &node) return node;
    if (group.by_details.empty())
      group.by_details.emplace(Details(*group.first), group.first);
    return *group.by_details.emplace(Details(node), &node).first->second;
  }

 private:
  struct Group {
    Node* first;
    // Filled once there is a second.
    absl::flat_hash_map<std::string, Node*> by_details;
  };

  absl::flat_hash_map<Edges, Group> groups_;
};

}  // namespace

absl::StatusOr<bool> MergeCommonNodes(PassContext& context) {
  return OnRewrittenGraphs(context.module, [&](Graph& graph) {
    KnownNodes known(graph.size());
    return Sweep(
        context.module, graph, [&](Node& node, Replacements& replacements) {
          if (node.types.empty() || !EffectsOf(context.module, node).is_pure())
            return;
          // tf2onnx needs a node of its own for each list that a loop fills.
          if (node.Is("TensorListReserve") &&
              context.module.target().is_exporter())
            return;
          if (Node& first = known.FirstLike(node); &first != &node)
            replacements.Add(node, first, first.output(0).outputs());
        });
  });
}

}  // namespace hoist
