// The parts of a body whose values are large, or differ in size between rows.

#ifndef HOIST_VECTORIZATION_SCHEDULE_REGIONS_H_
#define HOIST_VECTORIZATION_SCHEDULE_REGIONS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/schedule/trial.h"

namespace hoist {

// No path leaves a region and enters it again.
struct Region {
  // In order.
  std::vector<Node*> members;
  // The batched ones first.
  std::vector<Value> inputs;
  // It has copies of these, where TensorFlow can see them.
  std::vector<Node*> constants;
  std::vector<Value> outputs;
  std::vector<Node*> waits_for;
  // Whether it can be a function that is run in several ways. For that, all
  // that crosses its edge is a plain tensor, is uniform, or is joined.
  bool is_closed = true;
  // Whether the trial has left some of it in a loop.
  bool is_looped = false;
  // Whether the sizes of some of its values differ by row, and whether the
  // trial has padded any.
  bool is_irregular = false;
  bool is_padded = false;
};

// In order. `is_bulky` is asked of a number of bytes for each row.
std::vector<Region> FindRegions(
    Module& module, const Trial& trial,
    absl::FunctionRef<bool(const Amount&)> is_bulky);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_REGIONS_H_
