// The function of a stream, for a batch of its elements.

#ifndef HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_MAP_H_
#define HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_MAP_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/optimizer/passes/datasets/stream.h"
#include "hoist/vectorization/engine/engine.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

// What the batches are for.
struct Demand {
  // The components of one element, once the stream's function has been applied.
  Elements elements;
  // The size of a batch, if it is always the same.
  Dim rows;
  // The stage whose padding they get. May be null.
  const Node* padded_batch = nullptr;
  // Whether they will be split again. A component whose length differs between
  // elements is then wrapped in a variant.
  bool is_internal = false;
  // Whether the function's last result says which elements to keep.
  bool filters = false;
  // Whether all that takes a batch decodes it. A sparse one is then encoded
  // whole, and not element by element.
  bool is_only_decoded = false;
};

class BatchedMap {
 public:
  // Fills in `report`. An error says why it cannot be batched, or should not.
  static absl::StatusOr<BatchedMap> Of(Engine& engine, const Stream& stream,
                                       const Demand& demand,
                                       LoopReport& report);

  // Whether it may fail for an element.
  bool may_fail() const { return body_->risks.with_idle_rows; }
  bool has_loop() const { return body_->has_loop(); }
  // The components of a batch that it gives.
  const Elements& batches() const { return batches_; }
  // What it takes after the stream's captures.
  const Values& paddings() const { return paddings_; }
  const std::string& name() const { return body_->graph.name; }

  // The `arguments` are the components of a batch, the captures and paddings.
  Values Emit(Builder& b, Values arguments) const;

  // From an element of a batch that was split to the element itself. Null if
  // they are the same.
  std::optional<FunctionRef> Unwrapper(Builder& b) const;

 private:
  enum class Packing : uint8_t { kDense, kPadded, kWrapped, kRagged, kSparse };

  struct Component {
    Packing packing = Packing::kDense;
    // Of the body's results.
    int count = 1;
    // The attr of a ragged one, and the length that a padded one must have.
    DType splits = DType::kInt64;
    int64_t length = -1;
  };

  explicit BatchedMap(Demand demand) : demand_(std::move(demand)) {}

  absl::StatusOr<Component> Plan(int index, Value result) const;
  absl::Status SelectResults(Module& module, Graph& row, BatchRequest& request);
  absl::Status CheckGain(const CostModel& costs, const Stream& stream,
                         LoopReport& report) const;
  static Value Pack(Builder& b, const Component& component, const Values& parts,
                    Value padding);

  Demand demand_;
  std::vector<Component> components_;
  Elements batches_;
  Values paddings_;
  // It owns the functions that the body calls, if it has batched that.
  std::unique_ptr<Engine> plain_;
  std::unique_ptr<BatchedFunction> body_;
};

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_DATASETS_BATCHED_MAP_H_
