#include "hoist/graph/analysis/linearity.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

// `count` of its inputs are linear, and the others constant.
bool StaysLinear(const Node& node, int count, bool is_first) {
  if (node.IsOneOf({"AddN", "AddV2", "Sub"})) return count == node.num_inputs();
  if (node.IsOneOf({"BatchMatMulV2", "Einsum", "MatMul", "Mul"}))
    return count == 1;
  return count == 1 && is_first &&
         (TraitsOf(node).Has(OpRole::kKeepsOrder) ||
          node.IsOneOf({"Identity", "Neg", "RealDiv", "Sum", "Transpose"}));
}

}  // namespace

bool IsLinear(const Graph& function, int count) {
  const auto order = function.TopologicalOrder();
  if (!order.ok() || count > function.parameters.size()) return false;
  absl::flat_hash_set<Value> linear(function.parameters.begin(),
                                    function.parameters.begin() + count);
  const auto is_linear = [&](Value value) { return linear.contains(value); };
  for (Node* node : *order) {
    const int inputs =
        static_cast<int>(std::ranges::count_if(node->inputs, is_linear));
    if (inputs == 0 || node->Is("Shape")) continue;
    if (!StaysLinear(*node, inputs, is_linear(node->inputs[0]))) return false;
    linear.insert(node->output(0));
  }
  return std::ranges::all_of(function.results, is_linear);
}

}  // namespace hoist
