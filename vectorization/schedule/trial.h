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
    bool varies() const { return !varying_axes.empty(); }

    Form form = Form::kInLoop;
    std::vector<int> varying_axes;
    // If all rows are certain to have one.
    std::optional<Shape> shape;
  };

  Place place = Place::kUnneeded;
  absl::InlinedVector<Output, 1> outputs;
  // The most bytes for each row that it needs on the way to those.
  Amount scratch;
  // Whether it has a batched form, be it a twin of the one in the loop; and
  // whether that works on padding.
  bool is_converted = false;
  bool pads = false;
};

struct Trial {
  const Graph& source() const { return function->source; }
  const Outcome& operator[](const Node* node) const {
    return outcomes[node->id];
  }
  const Outcome::Output& operator[](Value value) const {
    return outcomes[value.node()->id].outputs[value.index()];
  }
  // Whether the node has a batched form, in which sizes differ by row.
  bool IsConvertedWithOwnSizes(const Node& node) const {
    const Outcome& outcome = (*this)[&node];
    return outcome.is_converted &&
           (node.types.empty() || !node.types[0].Ints()) &&
           (std::ranges::any_of(outcome.outputs, &Outcome::Output::varies) ||
            std::ranges::any_of(node.inputs, [&](Value input) {
              return (*this)[input].varies();
            }));
  }

  std::unique_ptr<BatchedFunction> function;
  // By id in the source. Empty if the body has side effects.
  std::vector<Outcome> outcomes;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_TRIAL_H_
