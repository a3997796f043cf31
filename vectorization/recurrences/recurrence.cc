#include "hoist/vectorization/recurrences/recurrence.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/loops/loop_analysis.h"

namespace hoist {
namespace {

// What a value depends on. Each includes those before it.
enum class Source : uint8_t { kInvariants, kIteration, kState };

// For each node of the body.
std::vector<Source> SourcesOf(Module& module, const Recurrence& recurrence) {
  const Graph& body = recurrence.loop.body;
  std::vector<Source> sources(body.size());
  for (const Node* node : body.nodes()) {
    Source& source = sources[node->id];
    if (node->is_parameter()) {
      const std::optional<int64_t> step = recurrence.steps[node->id];
      source = !step        ? Source::kState
               : *step == 0 ? Source::kInvariants
                            : Source::kIteration;
      continue;
    }
    node->ForEachPredecessor([&](const Node* before) {
      source = std::max(source, sources[before->id]);
    });
    const Effects effects = EffectsOf(module, *node);
    const bool uses_list =
        std::ranges::count(node->inputs, DType::kVariant, &Value::dtype) > 0 &&
        !node->Is("Identity") && !recurrence.loop.SourceOfItem(*node);
    if (!effects.is_repeatable() || effects.must_run() || uses_list)
      source = Source::kState;
  }
  return sources;
}

// Whether `value` is certain to have one shape in all iterations.
bool KeepsShape(const Recurrence& recurrence,
                const std::vector<Source>& sources, Value value) {
  const auto is_fixed = [&](Dim size) {
    const auto has_it = [&](const TensorType& type) {
      return std::ranges::any_of(type.shape.dims(),
                                 [&](Dim own) { return own.SameAs(size); });
    };
    return size.known() ||
           std::ranges::any_of(
               recurrence.loop.body.nodes(), [&](const Node* node) {
                 return sources[node->id] == Source::kInvariants
                            ? std::ranges::any_of(node->types, has_it)
                            : has_it(
                                  recurrence.loop.SourceOfItem(*node).type());
               });
  };
  return value.shape().has_rank() &&
         std::ranges::all_of(value.shape().dims(), is_fixed);
}

bool IsWorthHoisting(const CostModel& costs, const Graph& body,
                     const std::vector<Source>& sources, Value value) {
  const std::vector<bool> needed = body.Ancestors({value.node()});
  double saved = 0;
  double read = 0;
  for (const Node* node : body.nodes()) {
    if (!needed[node->id] || node->is_parameter() || node->types.empty() ||
        sources[node->id] != Source::kIteration)
      continue;
    const TensorType& result = node->types[0];
    // The loop has to count in any case.
    if (!IsInteger(result.dtype)) saved += costs.SavedInRecurrence(*node);
    if (node->Is("TensorListGetItem") ||
        ((node->Is("GatherV2") || node->Is("StridedSlice")) &&
         sources[node->inputs[0].node()->id] == Source::kInvariants))
      read += costs.Size(result) * ByteSize(result.dtype);
  }
  return read > 0 && costs.HoistsOutOfRecurrence(saved, value.type(), read);
}

void FindRowValues(Module& module, Recurrence& recurrence) {
  const Graph& body = recurrence.loop.body;
  const std::vector<Source> sources = SourcesOf(module, recurrence);
  std::vector<Value> used = body.results;
  for (const Node* node : body.nodes()) {
    if (sources[node->id] == Source::kState)
      used.insert(used.end(), node->inputs.begin(), node->inputs.end());
  }
  for (const Value value : used) {
    if (sources[value.node()->id] == Source::kIteration &&
        !value.type().Ints() && ByteSize(value.dtype()) > 0 &&
        KeepsShape(recurrence, sources, value) &&
        std::ranges::count(recurrence.row_values, value) == 0 &&
        IsWorthHoisting(module.costs(), body, sources, value))
      recurrence.row_values.push_back(value);
  }
}

// TensorFlow's gradient needs those to be the last carries.
bool HasHiddenOutputs(const Node& loop) {
  const AttrValue* own = loop.attrs.Find("_num_original_outputs");
  return own != nullptr && own->Get<int64_t>() != loop.num_outputs();
}

}  // namespace

std::optional<Recurrence> Recurrence::Of(Module& module, Node& node) {
  // Exporters look for the loops of recurrent layers as Keras writes them.
  if (module.target().is_exporter() || IsBuilt(node) || HasHiddenOutputs(node))
    return std::nullopt;
  absl::StatusOr<MapLoop> loop = OpenLoop(module, node);
  if (!loop.ok() || EffectsOf(module, loop->body).writes ||
      std::ranges::any_of(loop->body.nodes(), [](const Node* inner) {
        return HasGradientOverride(*inner);
      }))
    return std::nullopt;
  Recurrence found{.counter = loop->FirstCounter()};
  if (found.counter < 0) return std::nullopt;
  found.loop = *std::move(loop);
  found.steps = StepsOf(found.loop);
  const Graph& condition = found.loop.limits;
  absl::StatusOr<Graph> trips =
      Specialize(module, condition, TypesOf(condition.parameters));
  if (!trips.ok() || node.types[found.counter].dtype != DType::kInt32)
    return std::nullopt;
  found.trips = *std::move(trips);
  if (FindLimits(module, found.loop, found.steps, found.trips).ok())
    FindRowValues(module, found);
  if (found.row_values.empty()) return std::nullopt;
  return found;
}

}  // namespace hoist
