// What can be told of a While before its functions are compiled.

#ifndef HOIST_COMPILER_RULES_LOOP_FACTS_H_
#define HOIST_COMPILER_RULES_LOOP_FACTS_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/graph/ir/graph.h"

namespace hoist::compiler {

// A While, and its functions with the types of its carries.
struct LoopGraphs {
  const Node& node;
  const Graph& condition;
  const Graph& body;
};

// Whether each iteration hands the carry on as it is.
bool IsInvariant(const LoopGraphs& loop, int carry);

// The most iterations that it can have, if a counter bounds them.
std::optional<int64_t> MostRounds(const LoopGraphs& loop);

struct Divergence {
  // Whether rows may leave the loop at different times.
  bool of_condition;
  // Whether each carry may differ between rows in some iteration.
  std::vector<bool> of_carries;
};

// Given which carries differ at the start.
Divergence FindDivergence(const LoopGraphs& loop, std::vector<bool> varies);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_RULES_LOOP_FACTS_H_
