// Gradients that the user has put in the place of TensorFlow's.

#ifndef HOIST_GRAPH_OPS_CUSTOM_GRADIENT_H_
#define HOIST_GRAPH_OPS_CUSTOM_GRADIENT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ir/graph.h"

namespace hoist {

// The gradient of an IdentityN, spelled out in its attrs. That is done on the
// way in, for a trace or a SavedModel, and undone on the way out, so none is
// stored.
struct CustomGradient {
  // Null if the node has none, or one that does not fit it.
  static std::optional<CustomGradient> Of(const Node& node);
  static CustomGradient FromAttrs(const AttrMap& attrs);
  AttrMap ToAttrs() const;
  // Whether its positions are those of a node with so many inputs.
  bool Fits(int inputs) const;

  // Takes the gradients of the outputs `incoming` and then the inputs `saved`,
  // and returns the gradients of the inputs `outgoing`.
  FunctionRef backward;
  std::vector<int64_t> incoming;
  std::vector<int64_t> saved;
  std::vector<int64_t> outgoing;
};

// Whether the node has a gradient of the user's that is not spelled out.
bool HasOpaqueGradient(const Node& node);

// A node with a gradient of the user's, and those whose gradient that replaces:
// what lies between one of its inputs and another. The graph's nodes must be in
// topological order.
std::vector<Node*> CoveredBy(const Graph& graph, Node& custom);

// That for each node whose gradient is spelled out. No loop's edge may cut
// through one: TensorFlow would send zeros across, into the gradients that the
// user has replaced, and those may make NaN of them.
std::vector<std::vector<Node*>> CoveredGroups(const Graph& graph);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_CUSTOM_GRADIENT_H_
