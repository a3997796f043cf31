// Map and then Batch becomes Batch and then a Map of the batched function.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/optimizer/passes/hoisting/dataset_maps.h"
#include "hoist/optimizer/passes/hoisting/make_engine.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/splice.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

constexpr std::string_view kBatchFirst =
    "If that is no harm, call batch() first, and write the function for a "
    "batch.";

bool IsBatch(const Node& node) {
  return node.Is("BatchDataset") || node.Is("BatchDatasetV2") ||
         node.Is("ParallelBatchDataset");
}
bool IsFused(const Node& node) {
  return node.op->is_known && node.op->name.ends_with("MapAndBatchDataset");
}
bool IgnoresErrors(const Node* node) {
  return node->op->name.ends_with("IgnoreErrorsDataset");
}

// A Map, perhaps a Prefetch, and a Batch; or one node that is both ends.
struct Stage {
  Values captures() const {
    const auto count = std::ssize(map->Attr<std::vector<DType>>("Targuments"));
    return {map->inputs.begin() + 1, map->inputs.begin() + 1 + count};
  }
  Value batch_size() const {
    return batch->inputs[map == batch ? batch->num_inputs() - 3 : 1];
  }
  bool may_drop() const {
    return !batch->Is("BatchDataset") && batch->inputs.back().type().Int() != 0;
  }

  Node* map;
  Node* prefetch;
  Node* batch;
};

std::optional<Stage> StageEndingIn(Node& batch) {
  if (!HasKnownArity(batch) || !HasAllInputs(batch)) return std::nullopt;
  if (IsFused(batch)) return Stage{&batch, nullptr, &batch};
  if (!IsBatch(batch)) return std::nullopt;
  Node* before = batch.inputs[0].node();
  Node* prefetch =
      before->Is("PrefetchDataset") && HasAllInputs(*before) ? before : nullptr;
  if (prefetch != nullptr) before = prefetch->inputs[0].node();
  if (!IsMap(*before) || !HasKnownArity(*before) || !HasAllInputs(*before))
    return std::nullopt;
  return Stage{before, prefetch, &batch};
}

// The types of the elements of a dataset, if any of them can share a batch.
absl::StatusOr<std::vector<TensorType>> BatchableElements(Value dataset,
                                                          const Graph& function,
                                                          int captures) {
  // Some datasets hand on the elements of their input without declaring them.
  const auto shapes =
      SkipIdentities(dataset).node()->Attr<std::vector<Shape>>("output_shapes");
  std::vector<TensorType> types;
  for (int i = 0; i + captures < function.parameters.size(); ++i) {
    TensorType type = DeclaredType(function.parameters[i]);
    if (shapes.size() + captures == function.parameters.size())
      type.shape = Merge(type.shape, shapes[i]);
    if (IsHandle(type.dtype) || !type.shape.IsFullyKnown())
      return Stays(
          "the elements that it takes may differ in shape, and cannot be "
          "batched",
          "Give them one static shape before the map, as with "
          "tf.ensure_shape.");
    types.push_back(type);
  }
  if (types.empty()) return Stays("its elements are empty", kBatchFirst);
  return types;
}

class DatasetBatcher {
 public:
  DatasetBatcher(PassContext& context, Engine& engine, Graph& graph,
                 bool module_ignores_errors)
      : context_(context),
        engine_(engine),
        module_(context.module),
        graph_(graph),
        module_ignores_errors_(module_ignores_errors) {}

  // The new Batch may follow another Map, and then moves on.
  void Run(Node* batch) {
    const absl::Status later = CheckLaterStages(*batch);
    while (const std::optional<Stage> stage = StageEndingIn(*batch)) {
      LoopReport report = ReportOnMap(context_, graph_, *stage->map);
      tried_.insert(stage->map);

      const absl::StatusOr<Node*> moved =
          later.ok() ? Swap(*stage, report) : later;
      NoteOutcome(moved.status(), report);
      context_.report.loops.push_back(std::move(report));
      if (!moved.ok()) return;
      batch = *moved;
    }
  }

  // Says why each other map still runs for every element.
  void ReportOtherMaps() const {
    const Uses uses(graph_, {});
    for (const Node* map : graph_.nodes()) {
      if (!IsMap(*map) || map->generated || tried_.contains(map)) continue;
      const absl::Status why = WhyNotBeforeBatch(uses, *map);
      if (!why.ok())
        NoteOutcome(why, context_.report.loops.emplace_back(
                             ReportOnMap(context_, graph_, *map)));
    }
  }

 private:
  // An error in one element now takes its whole batch with it.
  absl::Status CheckLaterStages(const Node& batch) const {
    if (!module_ignores_errors_) return absl::OkStatus();
    const Uses uses(graph_, {});
    std::vector<const Node*> later = {&batch};
    absl::flat_hash_set<const Node*> seen;
    while (!later.empty()) {
      const Node* node = later.back();
      later.pop_back();
      // Once the dataset enters or leaves a function, it is out of sight.
      const bool escapes =
          KindOf(*node) != NodeKind::kPlain ||
          std::ranges::count(graph_.results, node, &Value::node) > 0 ||
          (node != &batch && !CalleesOf(*node).empty() &&
           node->num_inputs() > 1 && seen.contains(node->inputs[1].node()));
      if (IgnoresErrors(node) || escapes)
        return Stays(
            "a later stage may ignore errors, and would drop whole batches",
            kBatchFirst);
      seen.insert(node);
      for (const Node* user : uses.Consumers(node)) {
        if (!seen.contains(user)) later.push_back(user);
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckEffects(const Stage& stage) const {
    const Effects effects = EffectsOf(module_, *stage.map);
    if (effects.writes)
      return Stays(
          "its function has side effects, which would come at other times",
          "Move them into a map of their own, before this one.");
    if (effects.seeded && !context_.options.batch_seeded_random)
      return StaysForItsSeed();
    if (effects.checks && stage.may_drop())
      return Stays(
          "its checks would miss the elements that `drop_remainder` drops",
          kBatchFirst);
    if (!effects.reads) return absl::OkStatus();
    const std::vector<bool> earlier =
        graph_.Ancestors({stage.map->inputs[0].node()});
    const auto writes = [&](const Node* node) {
      return earlier[node->id] && !CalleesOf(*node).empty() &&
             EffectsOf(module_, *node).writes;
    };
    return std::ranges::any_of(graph_.nodes(), writes)
               ? Stays("it reads state that an earlier stage may write",
                       kBatchFirst)
               : absl::OkStatus();
  }

  absl::StatusOr<FunctionRef> BatchedFunctionFor(
      const Stage& stage, const std::vector<TensorType>& elements, Dim rows,
      LoopReport& report) {
    BatchRequest request{.rows = rows,
                         .types = elements,
                         .forms = std::vector(elements.size(), Form::kBatched),
                         .map_shapes = std::vector<Shape>()};
    std::vector<TensorType> parameters;
    parameters.reserve(elements.size());
    for (const TensorType& element : elements)
      parameters.push_back({element.dtype, element.shape.Batched(rows)});
    for (const Value capture : stage.captures()) {
      parameters.push_back(request.types.emplace_back(capture.type()));
      request.forms.push_back(Form::kUniform);
    }
    for (const Shape& shape :
         stage.batch->Attr<std::vector<Shape>>("output_shapes"))
      request.map_shapes->push_back(shape.Row());
    const auto dtypes = stage.batch->Attr<std::vector<DType>>("output_types");
    if (std::ranges::any_of(dtypes, IsHandle))
      return Stays("it returns a sparse or ragged tensor, or another handle",
                   kBatchFirst);
    HOIST_ASSIGN_OR_RETURN(
        const BatchedFunction* body,
        engine_.BatchFunction(stage.map->Attr<FunctionRef>("f"), request));
    if (DTypesOf(body->graph.results) != dtypes)
      return absl::InvalidArgumentError(
          "its function does not return the types that it declares");
    HOIST_RETURN_IF_ERROR(
        ReportBody(module_.costs(), *stage.map, *body, report));
    Builder b(module_, graph_);
    FunctionRef function = BuildFunction(
        b, body->graph.name, parameters, [&](Builder& inner, Values values) {
          values.insert(values.begin(), inner.DimOf(values[0], 0));
          std::vector<Node*> controls;
          const Values results = InlineMapBody(inner, *body, values,
                                               *request.map_shapes, controls);
          for (Node* node : controls)
            inner.graph().control_outputs.push_back({"", node});
          return results;
        });
    HOIST_RETURN_IF_ERROR(b.status());
    // TensorFlow treats the functions of datasets apart.
    module_.FindFunction(function.name)->attrs.Set("_tf_data_function", true);
    return function;
  }

  // Returns the new Batch. The old one keeps its name, as the last of the
  // stages.
  absl::StatusOr<Node*> Swap(const Stage& stage, LoopReport& report) {
    const Uses uses(graph_, context_.RootsOf(graph_));
    const auto is_live = [&](const Node* node) { return uses.IsLive(node); };
    for (Node* inner : {stage.map, stage.prefetch}) {
      if (inner == nullptr || inner == stage.batch) continue;
      if (std::ranges::count_if(uses.Consumers(inner), is_live) > 1 ||
          uses.IsExposed(inner->output(0)))
        return Stays("its elements are also used unbatched", kBatchFirst);
    }
    HOIST_RETURN_IF_ERROR(CheckEffects(stage));
    HOIST_ASSIGN_OR_RETURN(
        const Graph* function,
        module_.Instantiate(stage.map->Attr<FunctionRef>("f")));
    const Value source = stage.map->inputs[0];
    HOIST_ASSIGN_OR_RETURN(
        const std::vector<TensorType> elements,
        BatchableElements(source, *function, std::ssize(stage.captures())));
    const auto batch_shapes =
        stage.batch->Attr<std::vector<Shape>>("output_shapes");
    const Dim declared_rows =
        batch_shapes.empty() ? Dim() : batch_shapes[0].dim(0);
    HOIST_ASSIGN_OR_RETURN(
        const FunctionRef batched,
        BatchedFunctionFor(
            stage, elements,
            declared_rows.known() ? declared_rows : module_.NewSymbol(),
            report));

    Rewriter b(module_, graph_, *stage.batch);
    std::vector<DType> dtypes;
    std::vector<Shape> shapes;
    for (const TensorType& element : elements) {
      dtypes.push_back(element.dtype);
      shapes.push_back(element.shape.Batched(declared_rows));
    }
    const auto restage = [&](const Node& model, std::string_view op,
                             const Values& inputs, const AttrMap& changes) {
      AttrMap attrs = {{"output_types",
                        stage.batch->Attr<std::vector<DType>>("output_types")},
                       {"output_shapes", batch_shapes}};
      for (const auto& [name, value] : model.attrs) {
        if (attrs.Find(name) == nullptr &&
            module_.Op(op).FindAttr(name) != nullptr)
          attrs.Set(name, value);
      }
      for (const auto& [name, value] : changes) attrs.Set(name, value);
      const Value dataset = b.Op(op, inputs, attrs);
      if (dataset) {
        dataset.node()->control_inputs = model.control_inputs;
        dataset.node()->device = model.device;
      }
      return dataset;
    };
    const bool is_fused = stage.map == stage.batch;
    Values inputs(stage.batch->inputs.begin(), stage.batch->inputs.end());
    if (is_fused) inputs = {source, stage.batch_size(), inputs.back()};
    inputs[0] = source;
    const Value batch = restage(
        *stage.batch, is_fused ? "BatchDatasetV2" : stage.batch->op->name,
        inputs, {{"output_types", dtypes}, {"output_shapes", shapes}});

    inputs.assign(stage.map->inputs.begin(), stage.map->inputs.end());
    if (is_fused) {
      inputs.pop_back();
      inputs.erase(inputs.end() - 2);
    }
    inputs[0] = batch;
    Value last = restage(
        *stage.map, is_fused ? "ParallelMapDatasetV2" : stage.map->op->name,
        inputs, {{"f", batched}});
    if (stage.prefetch != nullptr)
      last = restage(
          *stage.prefetch, "PrefetchDataset",
          {last, InBatches(b, stage.prefetch->inputs[1], stage.batch_size())},
          {});
    HOIST_RETURN_IF_ERROR(b.status());

    HOIST_RETURN_IF_ERROR(b.Become(*last.node()));
    return batch.node();
  }

  // A buffer for as many elements as before. Sizes below 1 have other meanings.
  static Value InBatches(Builder& b, Value elements, Value batch_size) {
    const Value batches =
        b.Add(b.Op("FloorDiv", {b.Sub(elements, 1), batch_size}), 1);
    return b.Select(b.Op("Greater", {elements, 0}), batches, elements);
  }

  PassContext& context_;
  Engine& engine_;
  Module& module_;
  Graph& graph_;

  bool module_ignores_errors_;
  absl::flat_hash_set<const Node*> tried_;
};

}  // namespace

absl::StatusOr<bool> BatchDatasets(PassContext& context) {
  if (context.scope.only_loop) return false;
  bool ignores_errors = false;
  std::vector<std::pair<Graph*, std::vector<Node*>>> found;
  HOIST_RETURN_IF_ERROR(context.module.ForEachGraph([&](Graph& graph) {
    ignores_errors |= std::ranges::any_of(graph.nodes(), IgnoresErrors);
    std::vector<Node*> batches;
    for (Node* node : graph.nodes()) {
      if (IsBatch(*node) || IsFused(*node)) batches.push_back(node);
    }
    if ((!batches.empty() ||
         std::ranges::any_of(graph.nodes(),
                             [](const Node* node) { return IsMap(*node); })) &&
        !HasFrames(graph))
      found.emplace_back(&graph, std::move(batches));
    return absl::OkStatus();
  }));
  Engine engine = MakeEngine(context);
  for (auto& [graph, batches] : found) {
    if (!graph->modified) InferTypes(context.module, *graph);
    DatasetBatcher batcher(context, engine, *graph, ignores_errors);
    for (Node* batch : batches) batcher.Run(batch);
    batcher.ReportOtherMaps();
    if (graph->modified) PruneGenerated(context.module, *graph);
  }
  return !found.empty();
}

}  // namespace hoist
