// The ways to run a region, and what each takes.

#ifndef HOIST_VECTORIZATION_SCHEDULE_WAYS_H_
#define HOIST_VECTORIZATION_SCHEDULE_WAYS_H_

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/schedule/quantity.h"

namespace hoist {

struct Budget {
  // For the intermediates of a region. If 0, nothing is scheduled.
  double bytes = 0;
  // Not if the user has chosen the chunks.
  bool makes_chunks = true;
};

// The sizes of a batch.
struct Extent {
  Quantity rows;
  // What a size without a symbol is, over all rows.
  Quantity mean;
  Quantity longest;
  // How many rows are far longer than the mean, and the longest of the others.
  Quantity outliers = 0;
  Quantity longest_of_rest = 0;
  // One that is missing counts as having no symbol.
  absl::flat_hash_map<Dim, Quantity> symbols;
};

struct Pace {
  // More rows than this are run in chunks.
  Quantity most_rows;
  Quantity chunk_rows;
  // In nanoseconds.
  Quantity time;
};

struct Way {
  Pace PaceAt(const CostModel& costs, const Budget& budget,
              const Extent& extent) const;

  std::shared_ptr<const BatchedFunction> version;
  // If so, a loop of `loop_kind` runs the version's source.
  bool is_by_row = false;
  LoopKind loop_kind = LoopKind::kWhile;
  // Whether each outlier is a chunk of its own, so that it pads no other row.
  bool isolates = false;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_WAYS_H_
