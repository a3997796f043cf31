#include "hoist/graph/ir/equivalence.h"

#include <algorithm>

#include "hoist/graph/ir/graph.h"

namespace hoist {
namespace {

bool ComputeSameWithin(int steps, Value a, Value b) {
  if (a == b) return true;
  if (!a || !b || steps == 0 || a.dtype() != b.dtype()) return false;
  if (a.type().Ints())
    return a.type().Ints() == b.type().Ints() && a.shape() == b.shape();
  const Node& first = *a.node();
  const Node& second = *b.node();
  return first.op == second.op && !first.op->is_stateful &&
         !first.inputs.empty() && a.index() == b.index() &&
         AttrKey(first.attrs) == AttrKey(second.attrs) &&
         std::ranges::equal(first.inputs, second.inputs, [&](Value x, Value y) {
           return ComputeSameWithin(steps - 1, x, y);
         });
}

}  // namespace

bool ComputeSame(Value a, Value b) {
  constexpr int kMostSteps = 8;
  return ComputeSameWithin(kMostSteps, a, b);
}

}  // namespace hoist
