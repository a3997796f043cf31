// A While whose carries have been given their forms, and the ways to run one.

#ifndef HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_

#include <optional>
#include <vector>

#include "hoist/converters/control_flow/callee.h"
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
};

// Masking runs all rows until the last has finished, and ignores what the
// finished ones compute. It has little overhead, but is not always safe.
bool CanMask(const Loop& loop);
absl::Status RunMasked(Lifting& c, const Loop& loop);

// Compaction drops rows from the batch as they finish.
absl::Status RunCompacted(Lifting& c, const Loop& loop);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_LOOP_H_
