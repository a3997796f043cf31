#ifndef HOIST_GRAPH_OPS_EINSUM_H_
#define HOIST_GRAPH_OPS_EINSUM_H_

#include <optional>
#include <string>
#include <vector>

#include "hoist/graph/ir/graph.h"

namespace hoist {

// The terms of an Einsum's equation.
struct Equation {
  // Null unless it has a result, and a term for each input.
  static std::optional<Equation> Of(const Node& einsum);

  std::vector<std::string> inputs;
  std::string result;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_EINSUM_H_
