#include "hoist/vectorization/maps/row_count.h"

#include <cstdint>
#include <vector>

#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/loops/loop_analysis.h"

namespace hoist {

bool AreSame(Value a, Value b) {
  return SkipIdentities(a) == SkipIdentities(b) ||
         RowCount(a).SameAs(RowCount(b));
}

Iterations CountIterations(Splice& splice, const Node& loop, Graph& limits) {
  Builder& b = splice.builder();
  std::vector<Value> arguments;
  for (const int carry : KeepUsedParameters(limits))
    arguments.push_back(splice.Input(loop.inputs[carry]));
  Value lowest;
  for (Value limit : Inline(b, limits, arguments).results) {
    limit = b.Reshape(limit, std::vector<int64_t>());
    if (!lowest) lowest = limit;
    if (!AreSame(limit, lowest))
      lowest = b.Op("Minimum", {b.Cast(limit, DType::kInt64),
                                b.Cast(lowest, DType::kInt64)});
  }
  const bool is_size = RowCount(lowest).is_symbol();
  const Value rows =
      b.Cast(is_size ? lowest : b.Op("Maximum", {lowest, 0}), DType::kInt32);
  if (rows && rows.node()->generated && !RowCount(rows).known() &&
      !RowCount(rows).is_symbol())
    SetElements(rows.node()->types[rows.index()], {b.module().NewSymbol()});
  return {lowest, rows};
}

}  // namespace hoist
