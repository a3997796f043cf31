// What can go wrong when a node runs for rows that would not have run it.

#ifndef HOIST_VECTORIZATION_CONVERSION_SPECULATION_H_
#define HOIST_VECTORIZATION_CONVERSION_SPECULATION_H_

#include <cstdint>

#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/values/lifted.h"

namespace hoist {

struct Risks {
  static Risks Worst() { return {true, true, true}; }
  Risks& operator|=(const Risks& other);

  // It may fail or hang for a row that should not run, although another should.
  bool with_idle_rows = false;
  // It may fail, hang or spoil a gradient when no row should run.
  bool with_only_idle_rows = false;
  // It may fail on an empty batch, although it would not on another.
  bool without_rows = false;
  // As the cost model counts it.
  double work = 0;
};

// For a node that gets these `inputs`.
Risks RisksOf(const CostModel& costs, const Node& node,
              absl::Span<const Lifted> inputs);

// Whether rows that would have skipped `branch` may as well run it: it is
// cheap, and cannot fail.
bool MayRunForAllRows(const CostModel& costs, const Graph& branch);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_SPECULATION_H_
