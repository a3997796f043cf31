// A While whose carries have been given their forms, and the ways to run one.

#ifndef HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_

#include <optional>
#include <vector>

#include "hoist/converters/control_flow/callee.h"
#include "hoist/graph/target/cost_model.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// Inside the loop, "uniform" means the same for all rows that are still in it.
// So a counter stays uniform, although rows leave with different values of it.
struct Loop {
  // Widens the forms of `request` until the body keeps them.
  static absl::StatusOr<Loop> Analyze(Lifting& c, BatchRequest request);

  int size() const { return static_cast<int>(types.size()); }
  const std::string& name() const { return body->graph.name; }
  bool has_own_trips() const {
    return DiffersByRow(cond->source.results[0].type(), cond->result_forms[0]);
  }
  bool changes(int carry) const {
    return !Forwards(*body, carry, carry) && !types[carry].Ints();
  }

  // The node's inputs in the forms of the carries.
  std::vector<Lifted> Start(Lifting& c) const;
  // The types of the flattened carries.
  std::vector<TensorType> HeldTypes(Dim rows) const;
  // Emits the condition, as Truth() gives it.
  Value Test(Builder& b, Value rows, const std::vector<Lifted>& carries) const;
  // Emits the body. `live` is null unless it is masked.
  std::vector<Lifted> Step(Builder& b, Value rows, Value live,
                           const std::vector<Lifted>& carries) const;

  std::vector<TensorType> types;
  std::vector<Form> forms;
  const BatchedFunction* cond;
  const BatchedFunction* body;
  // When it is masked, how many iterations are run for each test of the mask.
  int steps_per_test = 1;
};

// Rows that have been in a loop for a while.
struct Progress {
  // Which of them go on, and the carries that those go on with.
  Value goes_on;
  std::vector<Lifted> carries;
  // For each carry that changes and is used, what the others have left with.
  std::vector<Lifted> left_with;
};

// Masking runs all rows, and ignores what the finished ones compute. It has
// little overhead, but is not always safe.
bool CanMask(const Loop& loop);
// Runs until no row of `start` goes on; or, if `patience` is not null, until
// idle rows have taken that many iterations. `c` says which carries are used.
Progress Mask(const Lifting& c, Batch batch, const Loop& loop,
              const Progress& start, Value patience);
absl::Status RunMasked(Lifting& c, const Loop& loop);

// Compaction drops rows from the batch: as soon as they finish, or else once
// masking them has used up the `patience`.
absl::Status RunCompacted(Lifting& c, const Loop& loop,
                          std::optional<CostModel::Patience> patience);

// For an exporter: the carries keep all rows, and each iteration takes out
// those that go on.
absl::Status RunOnLiveRows(Lifting& c, BatchRequest request);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_
