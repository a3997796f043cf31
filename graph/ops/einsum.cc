#include "hoist/graph/ops/einsum.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"

namespace hoist {

std::optional<Equation> Equation::Of(const Node& einsum) {
  const std::vector<std::string> sides =
      absl::StrSplit(einsum.Attr<std::string>("equation"), "->");
  if (sides.size() != 2) return std::nullopt;
  Equation equation{absl::StrSplit(sides[0], ','), sides[1]};
  if (equation.inputs.size() != einsum.num_inputs()) return std::nullopt;
  return equation;
}

}  // namespace hoist
