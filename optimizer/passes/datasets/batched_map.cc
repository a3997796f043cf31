#include "hoist/optimizer/passes/datasets/batched_map.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/optimizer/passes/datasets/hazards.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/maps/composites.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/splice.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/schedule/estimate.h"
#include "hoist/vectorization/values/joined.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// One map wraps a ragged or sparse tensor, and the next unwraps it.
void CancelEncodings(Module& module, Graph& row) {
  for (Node* decoder : row.nodes()) {
    if (decoder->num_inputs() != 1) continue;
    const Node& encoder = *SkipIdentities(decoder->inputs[0]).node();
    const bool is_pair =
        (encoder.Is("SerializeSparse") && decoder->Is("DeserializeSparse")) ||
        (encoder.Is("RaggedTensorToVariant") &&
         !encoder.Attr<bool>("batched_input") &&
         decoder->Is("RaggedTensorFromVariant"));
    if (is_pair &&
        DTypesOf(encoder.inputs) == DTypesOf(decoder->output(0).outputs()))
      Forward(module, *decoder, {encoder.inputs.begin(), encoder.inputs.end()},
              {});
  }
  InferTypes(module, row);
}

absl::StatusOr<Graph> RowOf(Module& module, const Stream& stream) {
  if (stream.elements.empty() ||
      std::ranges::any_of(stream.elements, [](const TensorType& type) {
        return IsHandle(type.dtype) || !type.shape.IsFullyKnown();
      })) {
    return Stays(
        "the elements that it takes may differ in shape, and cannot be batched",
        "Give them one static shape before the map, as with tf.ensure_shape.");
  }
  Graph row(stream.maps.empty() ? "slices"
                                : FunctionOf(*stream.maps.back()).name);
  const auto add = [&](const Elements& types) {
    Values parameters;
    for (const TensorType& type : types) {
      parameters.push_back(row.AddParameter("", type));
      InferNode(module, *parameters.back().node());
    }
    return parameters;
  };
  const Values element = add(stream.elements);
  const Values captures = add(TypesOf(stream.captures));
  Builder b(module, row);
  row.results = stream.apply ? stream.apply(b, element, captures) : element;
  HOIST_RETURN_IF_ERROR(b.status());
  FinishFunction(module, row);
  HOIST_ASSIGN_OR_RETURN(
      row, SpecializeAndFlatten(module, row, TypesOf(row.parameters)));
  CancelEncodings(module, row);
  return row;
}

// TensorFlow prepares the function anew for each iterator, which takes long for
// one with many ways. Packed rows do no harm at any length, so where they fit
// the budget they need no other. Null if they do not.
std::unique_ptr<BatchedFunction> PackedWhole(Engine& plain, double budget,
                                             const Graph& row,
                                             BatchRequest request) {
  request.packs = true;
  auto body = BatchBody(plain, row, request);
  const bool fits =
      body.ok() && !(*body)->has_loop() &&
      EstimateOf(plain.module().costs(), **body).bytes_after <= budget;
  return fits ? *std::move(body) : nullptr;
}

}  // namespace

absl::StatusOr<BatchedMap::Component> BatchedMap::Plan(int index,
                                                       Value result) const {
  const Node& encoder = *SkipIdentities(result).node();
  const Shape shape = Merge(demand_.elements[index].shape, result.shape());
  const Node* padded = demand_.padded_batch;
  if (IsHandle(result.dtype())) {
    if (padded == nullptr && encoder.Is("RaggedTensorToVariant") &&
        !encoder.Attr<bool>("batched_input") &&
        encoder.inputs.back().rank() > 0)
      return Component{.packing = Packing::kRagged,
                       .splits = encoder.Attr<DType>("Tsplits")};
    if (padded == nullptr && demand_.is_only_decoded &&
        !demand_.elements[index].shape.has_rank() &&
        encoder.Is("SerializeSparse") &&
        encoder.inputs[0].shape().dim(1).value() > 0)
      return Component{Packing::kSparse};
    return Stays("it returns a handle, or a sparse tensor that is split again",
                 kBatchFirst);
  }
  if (padded == nullptr && !demand_.is_internal) return Component();
  const auto wanted = padded != nullptr
                          ? padded->inputs[2 + index].type().Ints()
                          : std::vector<int64_t>(std::max(shape.rank(), 0), -1);
  bool fits = wanted && shape.rank() == wanted->size();
  for (int axis = 1; fits && axis < shape.rank(); ++axis) {
    fits = shape.dim(axis).known() &&
           ((*wanted)[axis] == -1 || shape.dim(axis) == (*wanted)[axis]);
  }
  if (!fits)
    return Stays("its results may differ in more than their length",
                 kBatchFirst);
  if (shape.rank() == 0 ||
      (shape.dim(0).known() &&
       ((*wanted)[0] == -1 || shape.dim(0) == (*wanted)[0])))
    return Component();
  return Component{
      .packing = padded != nullptr ? Packing::kPadded : Packing::kWrapped,
      .length = (*wanted)[0]};
}

absl::Status BatchedMap::SelectResults(Module& module, Graph& row,
                                       BatchRequest& request) {
  Elements wanted = demand_.elements;
  if (demand_.filters) wanted.push_back({DType::kBool, Shape::Scalar()});
  if (!std::ranges::equal(row.results, wanted, {}, &Value::dtype,
                          &TensorType::dtype))
    return absl::InvalidArgumentError(
        "its function does not return the types that it declares");
  Builder b(module, row, "result");
  Values items;
  const auto add = [&](Value item, const Shape& shape) {
    items.push_back(item);
    request.map_shapes->push_back(WithoutSymbols({.shape = shape}).shape);
  };
  for (int i = 0; i < demand_.elements.size(); ++i) {
    const Value result = row.results[i];
    HOIST_ASSIGN_OR_RETURN(Component component, Plan(i, result));
    const Packing packing = component.packing;
    batches_.push_back(packing == Packing::kWrapped
                           ? TensorType{DType::kVariant, Shape::Scalar()}
                           : wanted[i]);
    if (packing == Packing::kDense) {
      add(result, demand_.padded_batch != nullptr || demand_.is_internal
                      ? Merge(wanted[i].shape, result.shape())
                      : wanted[i].shape);
    } else {
      request.joins = true;
      const Value encoded = IsHandle(result.dtype()) ? result : Wrap(b, result);
      HOIST_RETURN_IF_ERROR(b.status());
      const Values parts = PartsOfRow(b, *SkipIdentities(encoded).node());
      HOIST_RETURN_IF_ERROR(b.status());
      for (const Value part : parts) add(part, DeclaredShapeOf(part));
      component.count = static_cast<int>(parts.size());
    }
    components_.push_back(component);
  }
  if (demand_.filters) add(row.results.back(), Shape::Scalar());
  if (const Node* padded = demand_.padded_batch) {
    paddings_.assign(padded->inputs.end() - 1 - std::ssize(components_),
                     padded->inputs.end() - 1);
  }
  batches_ = InBatches(batches_, demand_.filters ? Dim() : demand_.rows);
  row.results = std::move(items);
  row.Prune();
  return absl::OkStatus();
}

// Beside its function, an element is copied into its batch.
absl::Status BatchedMap::CheckGain(const CostModel& costs, const Stream& stream,
                                   LoopReport& report) const {
  const Estimate estimate = report.estimate.value_or(Estimate{.rows = 1});
  const double each = 1e9 / static_cast<double>(estimate.rows);
  const bool is_wrapped = std::ranges::count(components_, Packing::kWrapped,
                                             &Component::packing) > 0;
  if (costs.BatchesElements({.before = estimate.seconds_before * each,
                             .after = estimate.seconds_after * each,
                             .bytes_before = BytesOf(costs, demand_.elements),
                             .bytes_after = BytesOf(costs, stream.elements),
                             .is_split = demand_.is_internal,
                             .is_unwrapped = is_wrapped}) &&
      !body_->keeps_large_rows)
    return absl::OkStatus();
  report.is_preferred = true;
  return Stays("it is as fast on single elements",
               "To batch it all the same, call batch() first.");
}

absl::StatusOr<BatchedMap> BatchedMap::Of(Engine& engine, const Stream& stream,
                                          const Demand& demand,
                                          LoopReport& report) {
  Module& module = engine.module();
  HOIST_ASSIGN_OR_RETURN(Graph row, RowOf(module, stream));
  BatchRequest request{
      .rows = demand.rows.known() ? demand.rows : module.NewSymbol(),
      .types = TypesOf(row.parameters),
      .forms = std::vector(stream.elements.size(), Form::kBatched),
      .map_shapes = std::vector<Shape>(),
      .may_compile = true};
  request.forms.resize(row.parameters.size(), Form::kUniform);
  BatchedMap map(demand);
  HOIST_RETURN_IF_ERROR(map.SelectResults(module, row, request));
  HOIST_ASSIGN_OR_RETURN(map.body_, BatchBody(engine, row, request));
  if (!map.body_->parts.empty() && !map.body_->keeps_large_rows) {
    map.plain_ = std::make_unique<Engine>(engine.Unscheduled());
    const auto budget = static_cast<double>(engine.options().memory_budget);
    if (auto packed = PackedWhole(*map.plain_, budget, row, request))
      map.body_ = std::move(packed);
  }
  HOIST_RETURN_IF_ERROR(
      ReportBody(module.costs(), *stream.source.node(), *map.body_, report));
  if (!stream.maps.empty())
    HOIST_RETURN_IF_ERROR(map.CheckGain(module.costs(), stream, report));
  return map;
}

Value BatchedMap::Pack(Builder& b, const Component& component,
                       const Values& parts, Value padding) {
  switch (component.packing) {
    case Packing::kDense:
      return parts[0];
    case Packing::kSparse:
      return b.Op("SerializeSparse", AssembleSparse(b, parts),
                  {{"out_type", DType::kVariant}});
    case Packing::kPadded: {
      Value lengths = parts[0];
      if (component.length >= 0) {
        lengths = CheckedAll(b, lengths,
                             b.Op("LessEqual", {lengths, component.length}),
                             "An element is longer than its padded shape.");
      }
      std::vector<int64_t> shape(parts[1].rank() + 1, -1);
      shape[1] = component.length;
      return b.Op(
          "RaggedTensorToTensor",
          {shape, parts[1], padding, Splits(b, lengths)},
          {{"row_partition_types", std::vector<std::string>{"ROW_SPLITS"}}});
    }
    default:
      return b.Op("RaggedTensorToVariant",
                  AssembleRagged(b, parts, component.splits),
                  {{"batched_input", true}});
  }
}

Values BatchedMap::Emit(Builder& b, Values arguments) const {
  Values paddings(arguments.end() - std::ssize(paddings_), arguments.end());
  paddings.resize(components_.size());
  arguments.resize(arguments.size() - paddings_.size());
  arguments.insert(arguments.begin(), b.DimOf(arguments[0], 0));
  std::vector<Node*> controls;
  const Values results =
      InlineMapBody(b, *body_, arguments, *body_->request.map_shapes, controls);
  if (!b.status().ok()) return {};
  for (Node* node : controls) b.graph().control_outputs.push_back({"", node});
  const Value kept = demand_.filters ? Positions(b, results.back()) : Value();
  Values batch;
  auto next = results.begin();
  for (const Component& component : components_) {
    const Value all = Pack(b, component, {next, next + component.count},
                           paddings[batch.size()]);
    batch.push_back(kept ? b.Gather(all, kept) : all);
    next += component.count;
  }
  return batch;
}

std::optional<FunctionRef> BatchedMap::Unwrapper(Builder& b) const {
  if (std::ranges::count(components_, Packing::kWrapped, &Component::packing) ==
      0)
    return std::nullopt;
  Elements parameters = batches_;
  for (TensorType& type : parameters) type.shape = type.shape.Row();
  return BuildStageFunction(
      b, "unwrap", parameters, [&](Builder& inner, Values element) {
        for (int i = 0; i < element.size(); ++i) {
          if (components_[i].packing == Packing::kWrapped)
            element[i] = Unwrap(inner, element[i], demand_.elements[i]);
        }
        return element;
      });
}

}  // namespace hoist
