#include "hoist/vectorization/algebra/comparisons.h"

#include <string_view>

#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

constexpr std::string_view kIsStrict = "incompatible_shape_error";

// How many of its first inputs must not be scalars.
int InputsWithAxes(const Node& node) {
  if (node.Is("ConcatV2")) return node.num_inputs() - 1;
  const bool names_axes =
      node.Is("Cumsum") || TraitsOf(node).layout == Layout::kReduction;
  return names_axes && node.num_inputs() > 1 &&
                 node.inputs[1].shape().NumElements().value() > 0
             ? 1
             : 0;
}

// Looks through the ops that give a scalar for a scalar.
Node& Origin(Value value) {
  Node* node = value.node();
  while (node->num_inputs() == 1 &&
         (node->Is("Identity") || TraitsOf(*node).layout == Layout::kUnary))
    node = node->inputs[0].node();
  return *node;
}

}  // namespace

bool MakeComparisonsStrict(Graph& body) {
  bool changed = false;
  for (const Node* node : body.nodes()) {
    for (int i = 0; i < InputsWithAxes(*node); ++i) {
      Node& origin = Origin(node->inputs[i]);
      if ((!origin.Is("Equal") && !origin.Is("NotEqual")) ||
          origin.Attr<bool>(kIsStrict))
        continue;
      origin.attrs.Set(kIsStrict, true);
      changed = true;
    }
  }
  return changed;
}

}  // namespace hoist
