#include "hoist/optimizer/passes/datasets/batched_stages.h"

#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/optimizer/passes/datasets/batched_map.h"
#include "hoist/optimizer/passes/datasets/hazards.h"
#include "hoist/optimizer/passes/datasets/sources.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// For as many elements as before, but at least `least` batches. Numbers below 1
// have other meanings.
Value CountOfBatches(Builder& b, Value elements, Value size, int least) {
  elements = b.Cast(elements, DType::kInt64);
  const Value batches = b.Add(b.Op("FloorDiv", {b.Sub(elements, 1), size}), 1);
  return b.Select(b.Op("Greater", {elements, 0}),
                  b.Op("Maximum", {batches, least}), elements);
}

Value ParallelCalls(Builder& b, const Node& stage, Value size) {
  constexpr int64_t kAutotune = -1;
  const StageKind kind = StageKindOf(stage);
  if (kind == StageKind::kExpands) return b.Constant(kAutotune, DType::kInt64);
  const int from_end = kind == StageKind::kMapAndBatch ? 2 : 1;
  return CountOfBatches(b, stage.inputs[stage.num_inputs() - from_end], size,
                        2);
}

// Batches of a stream's source, and its function on them.
class MappedBatches {
 public:
  // `drops` is a scalar.
  MappedBatches(Builder& b, Stream stream, const Node& end, Value size,
                Value drops)
      : b_(b),
        stream_(std::move(stream)),
        end_(end),
        size_(size),
        drops_(drops) {
    const std::optional<int64_t> rows = size.type().Int();
    const std::optional<int64_t> is_dropped = drops.type().Int();
    // A dataset that is made for each element may be too short to pay for it.
    if (rows && is_dropped && !b.graph().attrs.Get<bool>("_tf_data_function"))
      slices_ = Slices::Of(b, stream_, *rows, *is_dropped != 0);
  }

  const Stream& stream() const { return stream_; }
  bool is_sliced() const { return slices_.has_value(); }

  // `batches` are the types that it declares.
  BatchedStages Emit(const BatchedMap& map, Dim rows, const Elements& batches) {
    const Elements taken = InBatches(stream_.elements, rows);
    Values inputs = {slices_ ? slices_->dataset : Batch(taken)};
    inputs.insert(inputs.end(), stream_.captures.begin(),
                  stream_.captures.end());
    inputs.insert(inputs.end(), map.paddings().begin(), map.paddings().end());
    if (slices_) inputs.push_back(slices_->limit);
    if (!b_.status().ok()) return {};

    AttrMap attrs = AttrsFor(batches);
    attrs.Set("f", Function(map, taken, inputs));
    attrs.Set("preserve_cardinality", true);
    const Node* parallel = stream_.parallel;
    BatchedStages stages{.may_fail = map.may_fail()};
    if (parallel != nullptr) {
      inputs.push_back(ParallelCalls(b_, *parallel, size_));
      attrs.Set("deterministic", "true");
    }
    stages.last = Restage(
        b_, end_, parallel != nullptr ? "ParallelMapDatasetV2" : "MapDataset",
        inputs, attrs);
    if (const Node* prefetch = stream_.prefetch) {
      stages.last = Restage(
          b_, *prefetch, prefetch->op->name,
          {stages.last, CountOfBatches(b_, prefetch->inputs[1], size_, 1)},
          AttrsFor(batches));
    }
    return stages;
  }

 private:
  Value Batch(const Elements& taken) {
    if (StageKindOf(end_) != StageKind::kBatch) {
      return b_.Op("BatchDatasetV2", {stream_.source, size_, drops_},
                   AttrsFor(taken));
    }
    Values inputs(end_.inputs.begin(), end_.inputs.end());
    inputs[0] = stream_.source;
    return Restage(b_, end_, end_.op->name, inputs, AttrsFor(taken));
  }

  FunctionRef Function(const BatchedMap& map, const Elements& taken,
                       const Values& inputs) {
    Elements parameters = slices_ ? stream_.elements : taken;
    for (const Value capture : absl::MakeConstSpan(inputs).subspan(1))
      parameters.push_back(capture.type());
    return BuildStageFunction(
        b_, map.name(), parameters, [&](Builder& inner, Values values) {
          if (slices_) {
            values[0] =
                inner.Op("EnsureShape",
                         {slices_->Positions(inner, values[0], values.back())},
                         {{"shape", taken[0].shape}});
            values.pop_back();
          }
          return map.Emit(inner, std::move(values));
        });
  }

  Builder& b_;
  Stream stream_;
  const Node& end_;
  Value size_;
  Value drops_;
  std::optional<Slices> slices_;
};

}  // namespace

bool DropsRemainder(const Node& stage) {
  const StageKind kind = StageKindOf(stage);
  return kind != StageKind::kMap && kind != StageKind::kFilter &&
         !stage.Is("BatchDataset") && stage.inputs.back().type().Int() != 0;
}

absl::StatusOr<BatchedStages> MapAfterBatch(Builder& b, Engine& engine,
                                            const Uses& uses,
                                            const Stream& stream,
                                            const Node& end,
                                            LoopReport& report) {
  const StageKind kind = StageKindOf(end);
  const Elements batches = ElementsOf(end);
  if (batches.empty() || (kind == StageKind::kPaddedBatch &&
                          end.num_inputs() != 3 + 2 * batches.size()))
    return absl::InvalidArgumentError("its batch does not declare its types");
  Demand demand{
      .rows = batches[0].shape.dim(0),
      .padded_batch = kind == StageKind::kPaddedBatch ? &end : nullptr};
  demand.is_only_decoded = KeepsElementsWhole(uses, end);
  for (const TensorType& type : batches) {
    // What is declared of a padded batch says nothing of an element's sizes.
    demand.elements.push_back(
        {type.dtype, demand.padded_batch != nullptr
                         ? Shape::OfRank(type.shape.Row().rank())
                         : type.shape.Row()});
  }
  MappedBatches mapped(
      b, stream, end,
      end.inputs[kind == StageKind::kMapAndBatch ? end.num_inputs() - 3 : 1],
      DropsRemainder(end) ? end.inputs.back() : b.Constant(0, DType::kBool));
  if (!stream.apply && !mapped.is_sliced())
    return absl::UnimplementedError("nothing before it can be batched");
  HOIST_ASSIGN_OR_RETURN(
      const BatchedMap map,
      BatchedMap::Of(engine, mapped.stream(), demand, report));
  if (map.has_loop() && stream.maps.size() > 1)
    return absl::UnimplementedError("fewer maps may leave no loop");
  if (mapped.is_sliced()) report.notes.emplace_back("its batches are slices");
  const BatchedStages stages = mapped.Emit(map, demand.rows, batches);
  HOIST_RETURN_IF_ERROR(b.status());
  return stages;
}

absl::StatusOr<BatchedStages> MapOnOwnBatches(Builder& b, Engine& engine,
                                              const Stream& stream,
                                              const Node& end,
                                              LoopReport& report) {
  const CostModel& costs = b.module().costs();
  const Demand demand{.elements = ElementsOf(end),
                      .is_internal = true,
                      .filters = StageKindOf(end) == StageKind::kFilter};
  const int64_t size = costs.InternalBatch(BytesOf(costs, stream.elements) +
                                           BytesOf(costs, demand.elements));
  MappedBatches mapped(b, stream, end, b.Constant(size, DType::kInt64),
                       b.Constant(0, DType::kBool));
  HOIST_ASSIGN_OR_RETURN(
      const BatchedMap map,
      BatchedMap::Of(engine, mapped.stream(), demand, report));
  if (map.has_loop())
    return StaysForOthers("no batch follows it, and some of it has to stay");
  BatchedStages stages = mapped.Emit(map, Dim(), map.batches());
  // The gathers that slice a source cannot fail, although they look as if.
  if (stages.may_fail && mapped.is_sliced()) {
    LoopReport unused;
    const auto plain = BatchedMap::Of(engine, stream, demand, unused);
    stages.may_fail = !plain.ok() || plain->may_fail();
  }

  Elements split = map.batches();
  for (TensorType& type : split) type.shape = type.shape.Row();
  stages.last = b.Op("UnbatchDataset", {stages.last}, AttrsFor(split));
  AttrMap attrs = AttrsFor(demand.elements);
  if (const std::optional<FunctionRef> unwrap = map.Unwrapper(b)) {
    AttrMap of_map = attrs;
    of_map.Set("f", *unwrap);
    stages.last = b.Op("MapDataset", {stages.last}, of_map);
  }
  // A dataset that is split has lost its length.
  if (!demand.filters && HasKnownLength(stream.source)) {
    stages.last =
        b.Op("AssertCardinalityDataset",
             {stages.last, b.Op("DatasetCardinality", {stream.source})}, attrs);
  }
  HOIST_RETURN_IF_ERROR(b.status());
  report.notes.push_back(
      absl::StrCat("it runs on batches of ", size, ", which are split again"));
  return stages;
}

}  // namespace hoist
