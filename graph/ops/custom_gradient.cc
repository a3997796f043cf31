#include "hoist/graph/ops/custom_gradient.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/ops/control_flow.h"

namespace hoist {
namespace {

constexpr char kBackward[] = "_hoist_backward";
constexpr char kIncoming[] = "_hoist_incoming";
constexpr char kSaved[] = "_hoist_saved";
constexpr char kOutgoing[] = "_hoist_outgoing";

}  // namespace

std::optional<CustomGradient> CustomGradient::Of(const Node& node) {
  if (!node.Is("IdentityN") || node.attrs.Find(kBackward) == nullptr ||
      node.num_inputs() != node.num_outputs())
    return std::nullopt;
  CustomGradient gradient = FromAttrs(node.attrs);
  return gradient.Fits(node.num_inputs()) ? std::optional(std::move(gradient))
                                          : std::nullopt;
}

CustomGradient CustomGradient::FromAttrs(const AttrMap& attrs) {
  using Positions = std::vector<int64_t>;
  return {attrs.Get<FunctionRef>(kBackward), attrs.Get<Positions>(kIncoming),
          attrs.Get<Positions>(kSaved), attrs.Get<Positions>(kOutgoing)};
}

bool CustomGradient::Fits(int inputs) const {
  const auto fits = [&](int64_t i) { return i >= 0 && i < inputs; };
  return std::ranges::all_of(incoming, fits) &&
         std::ranges::all_of(saved, fits) &&
         std::ranges::all_of(outgoing, fits);
}

AttrMap CustomGradient::ToAttrs() const {
  return {{kBackward, backward},
          {kIncoming, incoming},
          {kSaved, saved},
          {kOutgoing, outgoing}};
}

bool HasOpaqueGradient(const Node& node) {
  return HasGradientOverride(node) && !CustomGradient::Of(node);
}

std::vector<Node*> CoveredBy(const Graph& graph, Node& custom) {
  std::vector<Node*> covered;
  const std::vector<bool> above = graph.Ancestors({&custom});
  std::vector<bool> below(graph.size());
  for (Node* node : graph.nodes().first(custom.id + 1)) {
    below[node->id] = std::ranges::any_of(node->inputs, [&](Value input) {
      return below[input.node()->id] ||
             std::ranges::count(custom.inputs, input) > 0;
    });
    if (above[node->id] && below[node->id]) covered.push_back(node);
  }
  return covered;
}

std::vector<std::vector<Node*>> CoveredGroups(const Graph& graph) {
  std::vector<std::vector<Node*>> groups;
  for (Node* node : graph.nodes()) {
    if (CustomGradient::Of(*node)) groups.push_back(CoveredBy(graph, *node));
  }
  return groups;
}

}  // namespace hoist
