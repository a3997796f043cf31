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
#include "hoist/vectorization/maps/loop_analysis.h"

namespace hoist {
namespace {

// What a value depends on. Each includes those before it.
enum class Source : uint8_t { kInvariants, kIteration, kState };

std::optional<int> StepOf(const MapLoop& loop, int carry) {
  if (loop.carries[carry].role == Carry::Role::kInvariant) return 0;
  const Value own = loop.body.parameters[carry];
  const Node& next = *SkipIdentities(loop.body.results[carry]).node();
  const bool adds = next.Is("AddV2") || next.Is("Add");
  if ((own.dtype() != DType::kInt32 && own.dtype() != DType::kInt64) ||
      own.rank() != 0 || (!adds && !next.Is("Sub")))
    return std::nullopt;
  const int side = adds && ParameterOf(next.inputs[1]) == carry ? 1 : 0;
  const std::optional<int64_t> amount = next.inputs[1 - side].type().Int();
  if (ParameterOf(next.inputs[side]) != carry || (amount != 1 && amount != -1))
    return std::nullopt;
  return adds == (amount == 1) ? 1 : -1;
}

// For each node of the body or the condition.
std::vector<Source> SourcesOf(Module& module, const Recurrence& recurrence,
                              const Graph& function) {
  std::vector<Source> sources(function.size());
  for (const Node* node : function.nodes()) {
    Source& source = sources[node->id];
    if (node->is_parameter()) {
      const std::optional<int> step = recurrence.steps[node->id];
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

// Each term `a < b` of the condition holds for as many iterations as b - a is
// at the start, if each takes 1 off that.
bool CountTrips(Module& module, Recurrence& recurrence) {
  Graph& trips = recurrence.trips;
  if (trips.results.size() != 1 || !EffectsOf(module, trips).is_pure())
    return false;
  const std::vector<Source> sources = SourcesOf(module, recurrence, trips);
  const auto step_of = [&](Value x) -> std::optional<int> {
    if (x.rank() != 0 || !IsInteger(x.dtype())) return std::nullopt;
    if (sources[x.node()->id] == Source::kInvariants) return 0;
    return ParameterOf(x) >= 0 ? recurrence.steps[ParameterOf(x)]
                               : std::nullopt;
  };
  Builder b(module, trips, "trips");
  for (const Node* term : TermsOf(std::exchange(trips.results, {})[0])) {
    const bool is_less = term->Is("Less") || term->Is("LessEqual");
    if (!is_less && !term->Is("Greater") && !term->Is("GreaterEqual"))
      return false;
    const Value low = term->inputs[is_less ? 0 : 1];
    const Value high = term->inputs[is_less ? 1 : 0];
    const std::optional<int> rise = step_of(low);
    const std::optional<int> retreat = step_of(high);
    if (!rise || !retreat || *rise - *retreat != 1) return false;
    const Value gap =
        b.Sub(b.Cast(high, DType::kInt64), b.Cast(low, DType::kInt64));
    trips.results.push_back(term->op->name.ends_with("Equal") ? b.Add(gap, 1)
                                                              : gap);
  }
  trips.control_outputs.clear();
  return b.status().ok() && !trips.results.empty();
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
  const std::vector<Source> sources = SourcesOf(module, recurrence, body);
  std::vector<Value> used = body.results;
  for (const Node* node : body.nodes()) {
    if (sources[node->id] == Source::kState)
      used.insert(used.end(), node->inputs.begin(), node->inputs.end());
  }
  for (const Value value : used) {
    if (sources[value.node()->id] == Source::kIteration &&
        ByteSize(value.dtype()) > 0 && KeepsShape(recurrence, sources, value) &&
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
  const auto counter =
      std::ranges::find(loop->carries, Carry::Role::kCounter, &Carry::role);
  if (counter == loop->carries.end()) return std::nullopt;

  Recurrence found{.counter =
                       static_cast<int>(counter - loop->carries.begin())};
  found.loop = *std::move(loop);
  for (int i = 0; i < node.num_inputs(); ++i)
    found.steps.push_back(StepOf(found.loop, i));
  const Graph& condition = found.loop.limits;
  absl::StatusOr<Graph> trips =
      Specialize(module, condition, TypesOf(condition.parameters));
  if (!trips.ok() || node.types[found.counter].dtype != DType::kInt32)
    return std::nullopt;
  found.trips = *std::move(trips);
  if (CountTrips(module, found)) FindRowValues(module, found);
  if (found.row_values.empty()) return std::nullopt;
  return found;
}

}  // namespace hoist
