#ifndef HOIST_VECTORIZATION_CONVERSION_LIFTING_H_
#define HOIST_VECTORIZATION_CONVERSION_LIFTING_H_

#include <functional>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/conversion/conversion.h"
#include "hoist/vectorization/values/batch.h"

namespace hoist {

class Batcher;
class Lifting;

// Any Converter can serve as one.
using LiftingConverter = std::function<absl::Status(Lifting&)>;

// A node, and what the engine knows when it gets there.
struct Site {
  Batcher& batcher;
  const Node& node;
  std::vector<Lifted> inputs;
  Value rows;
  Value live;
  const SizeTable& sizes;
  absl::Span<const bool> used;
  // These three are as in the BatchRequest.
  LoopKind origin;
  bool may_be_all_idle;
  bool packs;
};

// What a node has become.
struct Converted {
  std::vector<Lifted> outputs;
  bool requires_rows = false;
  // Set for a node that runs functions, whose converter knows better than the
  // engine what those risk.
  std::optional<Risks> risks;
  Callees callees;
  // Whether it works on padding.
  bool pads = false;
};

// A Conversion that also sees lists, optionals and padded tensors, and can have
// functions batched. Only Hoist's own converters get one.
class Lifting final : public Conversion {
 public:
  // Runs `convert`, which emits into `graph`. After a failure that is as it
  // was.
  static absl::StatusOr<Converted> Run(const LiftingConverter& convert,
                                       Graph& graph, const Site& site);

  const Node& node() const;
  absl::Span<const Lifted> inputs() const;
  const Lifted& input(int index) const { return inputs()[index]; }
  bool IsPadded(int index) const {
    return index < num_inputs() && input(index).Is<Padded>();
  }
  // A list that is padded already, or any tensor, in that form.
  Padded PaddedInput(int index);
  // Any tensor. Fails if it varies along another axis than the first.
  Packed PackedInput(int index);

  // Whether anything uses that output. If not, it may be null.
  bool IsUsed(int output) const;

  // The sizes that are the same in all rows.
  const SizeTable& sizes() const;
  Batch batch() { return {*this, rows(), sizes()}; }

  // In a masked function, a bool for each row: whether its results are wanted.
  // Otherwise null.
  Value live() const;

  // What the map around the node was.
  LoopKind origin() const;

  // Whether no value may be padded.
  bool packs() const;

  // Ends the conversion with outputs of any form.
  absl::Status ReturnLifted(std::vector<Lifted> outputs);

  // From here on, the input is `value`.
  void SetInput(int index, const Lifted& value);

  // Runs the converter that the op has for plain tensors, which all inputs must
  // be by now, and returns its outputs.
  absl::StatusOr<std::vector<Lifted>> ConvertTensors();

  // Runs `convert` in the graph of `b`, where the node has these `rows` and
  // `inputs`.
  absl::StatusOr<std::vector<Lifted>> ConvertInside(
      Builder& b, Value rows, std::vector<Lifted> inputs,
      const LiftingConverter& convert) const;

  // The request for a function that takes the inputs from `first` on, for the
  // node's own rows.
  BatchRequest RequestFor(int first = 0) const;
  absl::StatusOr<const BatchedFunction*> BatchFunction(
      const FunctionRef& function, const BatchRequest& request);

  // Says that the emitted nodes run `callees`, and risk what those do.
  void Runs(const Callees& callees);
  // For correcting that.
  Risks& risks();

 private:
  Lifting(Graph& graph, State& state) : Conversion(graph, state) {}
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_LIFTING_H_
