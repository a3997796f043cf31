#include "hoist/vectorization/schedule/estimate.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/copier.h"

namespace hoist {
namespace {

// How often a node is run. TensorFlow folds what depends on constants alone.
enum class Frequency : uint8_t { kNever, kOnce, kPerRow };

// The most bytes that the nodes which run for each row hold at once, but for
// the parameters and results.
Amount PeakBytes(const Graph& graph, const Measure& measure,
                 const std::vector<Frequency>& frequencies) {
  // By id: whose memory a node's result is in, and the last to need that.
  std::vector<int> owner(graph.size());
  std::vector<int> last_user(graph.size());
  absl::flat_hash_set<Value> used;
  for (const Node* node : graph.nodes()) {
    owner[node->id] =
        SharesMemory(*node) ? owner[node->inputs[0].node()->id] : node->id;
    last_user[node->id] = node->id;
    for (const Value input : node->inputs) {
      last_user[owner[input.node()->id]] = node->id;
      used.insert(input);
    }
  }
  for (const Value result : graph.results)
    last_user[owner[result.node()->id]] = -1;

  Amount held;
  Amount peak;
  std::vector<Amount> freed(graph.size());
  for (Node* node : graph.nodes()) {
    const int id = node->id;
    if (frequencies[id] == Frequency::kPerRow && owner[id] == id &&
        last_user[id] >= 0 && !node->is_parameter()) {
      for (int i = 0; i < node->num_outputs(); ++i) {
        // A loop also hands back all that it was given.
        if (!used.contains(node->output(i))) continue;
        const Amount bytes = measure.Bytes(node->types[i]);
        held += bytes;
        freed[last_user[id]] += bytes;
      }
      peak = Max(peak, held);
    }
    held += freed[id] * -1;
  }
  return peak;
}

// `graph` is in order, and has its parameters first.
Cost Tally(Module& module, const Graph& graph, const Measure& measure,
           std::vector<Frequency> frequencies) {
  const CostModel& costs = module.costs();
  Cost cost;
  for (const Node* node : graph.nodes().subspan(frequencies.size())) {
    const Effects effects = EffectsOf(module, *node);
    Frequency frequency = !effects.is_repeatable() ? Frequency::kPerRow
                          : effects.is_pure()      ? Frequency::kNever
                                                   : Frequency::kOnce;
    ForEachEdge(module, *node, [&](Value input) {
      frequency = std::max(frequency, frequencies[input.node()->id]);
    });
    frequencies.push_back(frequency);
    if (frequency == Frequency::kNever || node->Is("Identity")) continue;
    cost.once += costs.rates().start;
    const Amount time = costs.TimeOf(*node, measure);
    (frequency == Frequency::kOnce ? cost.once : cost.per_row) += time;
    if (const Work work = TraitsOf(*node).work;
        frequency == Frequency::kPerRow &&
        (work == Work::kScan || work == Work::kSegments))
      cost.serial += time;
    // A product passes over a factor once, however many rows it has.
    for (int i = 0;
         TraitsOf(*node).work == Work::kProduct && i < node->num_inputs();
         ++i) {
      const Value factor = node->inputs[i];
      (frequencies[factor.node()->id] == Frequency::kPerRow ? cost.per_row
                                                            : cost.once) +=
          measure.Elements(factor.shape()) * costs.rates().arithmetic.element;
    }
  }
  cost.bytes_per_row = PeakBytes(graph, measure, frequencies);
  return cost;
}

// Whether axis 0 has all `rows`, or those that a branch or a loop has kept.
bool HasRowsInFront(Value value, Dim rows) {
  const Node& node = *value.node();
  const Dim first = value.shape().dim(0);
  if (first.SameAs(rows) || first.known() || rows == Dim())
    return first.SameAs(rows);
  return KindOf(node) != NodeKind::kPlain;
}

// Inference knows the sizes that rows are folded into only if it knows how many
// there are. So the copy has one row in the place of a symbol.
Graph WithKnownRows(Module& module, const Graph& graph, Dim rows) {
  const auto settle = [&](Dim size) { return size.SameAs(rows) ? 1 : size; };
  Graph copy(graph.name);
  absl::flat_hash_map<Value, Value> copies;
  for (const Value parameter : graph.parameters) {
    TensorType type = parameter.type();
    ReplaceUnknowns(type, settle);
    copies[parameter] = copy.AddParameter("", std::move(type));
  }
  std::vector<Value> inputs;
  for (Node* node : graph.TopologicalOrder().value_or(std::vector<Node*>())) {
    if (node->is_parameter()) continue;
    inputs.clear();
    for (const Value input : node->inputs) inputs.push_back(copies[input]);
    Node* added = CopyNode(module, copy, *node, inputs);
    for (int i = 0; i < node->num_outputs(); ++i) {
      if (Shape& shape = added->types[i].shape;
          shape.rank() > 0 && HasRowsInFront(node->output(i), rows))
        shape = shape.Row().Batched(rows.known() ? rows : 1);
      copies[node->output(i)] = added->output(i);
    }
  }
  for (const Value result : graph.results)
    copy.results.push_back(copies[result]);
  return copy;
}

// How often `node` runs a function for each row, as far as one can tell.
Amount RunsOf(const CostModel& costs, const Node& node) {
  switch (KindOf(node)) {
    case NodeKind::kWhile:
      return costs.usual_iterations();
    case NodeKind::kMapDefun:
      return Amount::Of(node.inputs[0].shape().dim(0)).WithoutSymbols();
    default:
      return 1.0 / std::max<double>(1, CalleesOf(node).size());
  }
}

}  // namespace

Cost OwnCostByRow(Module& module, const Graph& source) {
  Cost cost = Tally(module, source, Measure(TypesOf(source.parameters)),
                    std::vector(source.parameters.size(), Frequency::kPerRow));
  return {.per_row = cost.once + cost.per_row,
          .bytes_once = cost.bytes_per_row};
}

Cost OwnCostBatched(Module& module, const BatchedFunction& function,
                    const Anticipation& anticipate) {
  const BatchRequest& request = function.request;
  const std::vector<TensorType> types = TypesOf(function.source.parameters);
  std::vector frequencies(request.masked ? 2 : 1, Frequency::kPerRow);
  for (int i = 0; i < types.size(); ++i) {
    frequencies.insert(frequencies.end(),
                       HeldTypes(types[i], request.forms[i], 1).size(),
                       request.forms[i] == Form::kUniform ? Frequency::kOnce
                                                          : Frequency::kPerRow);
  }
  const Dim rows = RowCount(function.graph.parameters[0]);
  const Measure measure(types);
  Graph copy = WithKnownRows(module, function.graph, rows);
  Cost cost = Tally(module, copy, measure, frequencies);
  if (anticipate && !cost.bytes_per_row.is_zero() && anticipate(copy))
    cost =
        Tally(module, WithKnownRows(module, copy, Dim()), measure, frequencies);
  const double share =
      1.0 / static_cast<double>(std::max<int64_t>(rows.value(), 1));
  for (Amount* amount : {&cost.per_row, &cost.bytes_per_row, &cost.serial})
    *amount = *amount * share;
  return cost;
}

void AddCallee(const CostModel& costs, const Node& node,
               const BatchedFunction& callee, BatchedFunction& function) {
  const Amount runs = RunsOf(costs, node);
  const bool is_map = KindOf(node) == NodeKind::kMapDefun;
  const auto add = [&](const Cost& inner, double overhead, Cost& cost) {
    cost.once += inner.once.WithoutSymbols() * (is_map ? 1 : runs);
    cost.per_row += (inner.per_row.WithoutSymbols() + overhead) * runs;
    cost.bytes_once = Max(cost.bytes_once, inner.bytes_once.WithoutSymbols());
    cost.bytes_per_row +=
        inner.bytes_per_row.WithoutSymbols() * (is_map ? runs : 1);
  };
  add(callee.by_row, costs.rates().call, function.by_row);
  add(callee.batched, 0, function.batched);
  if (!is_map) function.batched.once += runs * costs.rates().call;
  // Where rows leave a loop by themselves, its carries are masked or moved.
  if (KindOf(node) == NodeKind::kWhile &&
      callee.source.name == CalleesOf(node)[0].name &&
      callee.result_forms == std::vector{Form::kBatched}) {
    constexpr int kPasses = 3;
    function.batched.per_row +=
        runs * kPasses * costs.TimeToCopy(BytesAtEdge(callee)).WithoutSymbols();
  }
}

Amount BytesAtEdge(const BatchedFunction& function) {
  const Graph& source = function.source;
  const Measure measure(TypesOf(source.parameters));
  Amount bytes;
  for (int i = 0; i < source.parameters.size(); ++i) {
    if (function.request.forms[i] != Form::kUniform)
      bytes += measure.Bytes(source.parameters[i].type());
  }
  for (int i = 0; i < source.results.size(); ++i) {
    if (function.result_forms[i] != Form::kUniform)
      bytes += measure.Bytes(source.results[i].type());
  }
  return bytes;
}

// A While copies each row out of its arguments, and into its results.
Amount TimeInLoop(const CostModel& costs, const BatchedFunction& function,
                  LoopKind kind) {
  const Rates& rates = costs.rates();
  return function.by_row.per_row +
         (kind == LoopKind::kMapDefun
              ? rates.call
              : rates.iteration + costs.TimeToCopy(BytesAtEdge(function)));
}

Estimate EstimateOf(const CostModel& costs, const BatchedFunction& function) {
  const BatchRequest& request = function.request;
  const double rows = costs.Rows(request.rows);
  const double at_once = request.chunk_rows > 0
                             ? std::min<double>(rows, request.chunk_rows)
                             : rows;
  const auto usual = [&](const Amount& amount) {
    return amount.At(costs.usual_size());
  };
  const Cost& after = function.batched;
  constexpr double kNanosecond = 1e-9;
  return {
      .rows = request.rows.known() ? request.rows.value()
                                   : static_cast<int64_t>(rows),
      .seconds_before = kNanosecond * rows *
                        usual(TimeInLoop(costs, function, request.origin)),
      .seconds_after = kNanosecond * usual((after.once + costs.rates().start) *
                                               (rows / at_once) +
                                           after.per_row * rows),
      .bytes_before = usual(function.by_row.bytes_once),
      .bytes_after = usual(after.bytes_once + after.bytes_per_row * at_once)};
}

}  // namespace hoist
