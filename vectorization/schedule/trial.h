// A body that has been batched as a whole, to see what each node becomes.

#ifndef HOIST_VECTORIZATION_SCHEDULE_TRIAL_H_
#define HOIST_VECTORIZATION_SCHEDULE_TRIAL_H_

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/amount.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

struct Outcome {
  enum class Place : uint8_t { kUnneeded, kHoisted, kLooped };

  struct Output {
    bool is_irregular() const { return form > Form::kBatched; }

    Form form = Form::kInLoop;
    std::optional<int> varying_axis;
    // If all rows are certain to have one.
    std::optional<Shape> shape;
  };

  Place place = Place::kUnneeded;
  absl::InlinedVector<Output, 1> outputs;
  // The most bytes for each row that it needs on the way to those.
  Amount scratch;
};

struct Trial {
  const Graph& source() const { return function->source; }
  const Outcome& operator[](const Node* node) const {
    return outcomes[node->id];
  }
  const Outcome::Output& operator[](Value value) const {
    return outcomes[value.node()->id].outputs[value.index()];
  }
  // Whether the node runs on a padded tensor, outside the loop.
  bool IsHoistedWithPadding(const Node& node) const {
    return (*this)[&node].place == Outcome::Place::kHoisted &&
           std::ranges::any_of(node.inputs,
                               [&](Value input) {
                                 return (*this)[input].form == Form::kPadded;
                               }) &&
           !node.types.empty() && !node.types[0].Ints();
  }

  std::unique_ptr<BatchedFunction> function;
  // By id in the source. Empty if the body has side effects.
  std::vector<Outcome> outcomes;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_TRIAL_H_
