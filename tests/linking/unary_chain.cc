// Links the unary kernel, and nothing else of Hoist.

#include "hoist/kernels/unary_chain.h"

#include <vector>

int main() {
  const absl::StatusOr<hoist::UnaryChain> chain =
      hoist::UnaryChain::Compose({"Sqrt", "Sqrt"});
  std::vector<float> values = {81};
  if (!chain.ok() || !chain->Apply(values, absl::MakeSpan(values)).ok())
    return 1;
  return values[0] == 3 ? 0 : 1;
}
