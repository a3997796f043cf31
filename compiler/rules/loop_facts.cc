#include "hoist/compiler/rules/loop_facts.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/specialize.h"

namespace hoist::compiler {
namespace {

bool CountsUp(const LoopGraphs& loop, int carry) {
  const Node& next = *SkipIdentities(loop.body.results[carry]).node();
  return (next.Is("AddV2") || next.Is("Add")) && next.num_inputs() == 2 &&
         ParameterOf(next.inputs[0]) == carry &&
         next.inputs[1].type().Int() == 1;
}

std::vector<bool> VaryingResults(const Graph& graph,
                                 const std::vector<bool>& parameters) {
  std::vector<bool> nodes(graph.size());
  const auto varies = [&](Value value) {
    return nodes[value.node()->id] && !value.type().Ints();
  };
  for (const Node* node : graph.nodes()) {
    nodes[node->id] = node->is_parameter()
                          ? parameters[node->id]
                          : std::ranges::any_of(node->inputs, varies);
  }
  std::vector<bool> results;
  results.reserve(graph.results.size());
  for (const Value result : graph.results) results.push_back(varies(result));
  return results;
}

}  // namespace

bool IsInvariant(const LoopGraphs& loop, int carry) {
  return ParameterOf(loop.body.results[carry]) == carry;
}

std::optional<int64_t> MostRounds(const LoopGraphs& loop) {
  std::optional<int64_t> most;
  std::vector<Value> tests = loop.condition.results;
  for (int i = 0; i < tests.size() && i < 64; ++i) {
    const Node& test = *SkipIdentities(tests[i]).node();
    if (test.Is("LogicalAnd"))
      tests.insert(tests.end(), test.inputs.begin(), test.inputs.end());
    if (!test.Is("Less") || test.num_inputs() != 2) continue;
    const int carry = ParameterOf(test.inputs[0]);
    if (carry < 0 || !CountsUp(loop, carry)) continue;
    const std::optional<int64_t> start = loop.node.inputs[carry].type().Int();
    const std::optional<int64_t> limit = test.inputs[1].type().Int();
    if (!start || !limit) continue;
    const Dim rounds = Dim(*limit) - Dim(*start);
    if (rounds.known() && (!most || rounds.value() < *most))
      most = std::max<int64_t>(rounds.value(), 0);
  }
  return most;
}

Divergence FindDivergence(const LoopGraphs& loop, std::vector<bool> varies) {
  while (true) {
    const bool diverges = VaryingResults(loop.condition, varies)[0];
    const std::vector<bool> next = VaryingResults(loop.body, varies);
    bool has_grown = false;
    for (int i = 0; i < varies.size(); ++i) {
      if (varies[i] || IsInvariant(loop, i) || !(diverges || next[i])) continue;
      varies[i] = has_grown = true;
    }
    if (!has_grown) return {diverges, std::move(varies)};
  }
}

}  // namespace hoist::compiler
