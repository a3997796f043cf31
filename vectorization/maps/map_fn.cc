#include "hoist/vectorization/maps/map_fn.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/maps/loop_analysis.h"
#include "hoist/vectorization/maps/loop_outputs.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {
namespace {

using Role = MapLoop::Role;

// Whether two integer scalars are certain to be equal.
bool AreSame(Value a, Value b) {
  return SkipIdentities(a) == SkipIdentities(b) ||
         RowCount(a).SameAs(RowCount(b));
}

// The shape that an `element_shape` operand spells.
Shape SpelledShape(Value shape) {
  const auto& sizes = shape.type().elements;
  return sizes && shape.rank() == 1
             ? WithoutSymbols({.shape = Shape(*sizes)}).shape
             : Shape();
}

// Whether the node is x[i] for a scalar i, and if so that i.
Value IndexOfSlice(const Node& slice) {
  const SliceMasks masks = SliceMasks::FromAttrs(slice.attrs);
  const Node& begin = *SkipIdentities(slice.inputs[1]).node();
  const bool takes_one_row =
      masks.shrink == 1 &&
      (masks.begin | masks.end | masks.ellipsis | masks.new_axis) == 0 &&
      slice.inputs[3].type().Int() == 1 && begin.Is("Pack") &&
      begin.num_inputs() == 1;
  return takes_one_row ? begin.inputs[0] : Value();
}

// Turns the body of a map loop into a function of one row.
class MapRewriter {
 public:
  MapRewriter(Engine& engine, Graph& graph, Node& loop, MapLoop map,
              LoopOutputs outputs)
      : engine_(engine),
        graph_(graph),
        loop_(loop),
        map_(std::move(map)),
        outputs_(std::move(outputs)) {}

  absl::Status Rewrite(bool in_frames, LoopReport& report,
                       std::vector<Node*>& dead) {
    if (outputs_.stacks.empty() && map_.body.control_outputs.empty())
      return absl::UnimplementedError("none of its results is in use");
    HOIST_RETURN_IF_ERROR(KeepStackedItems());
    SliceReads();
    Splice splice(engine_.module(), graph_, loop_, in_frames);
    const Value rows = CountRows(splice);
    BatchRequest request{.rows = RowCount(rows),
                         .map_shapes = shapes_,
                         .origin = LoopKind::kWhile,
                         .may_compile = MayRunOnCpu(loop_)};
    if (request.rows == 0)
      return absl::UnimplementedError("it never has a row");
    HOIST_ASSIGN_OR_RETURN(const Values arguments,
                           Arguments(splice, rows, request));
    engine_.LimitRows(request);
    HOIST_ASSIGN_OR_RETURN(const std::unique_ptr<BatchedFunction> body,
                           BatchBody(engine_, map_.body, request));
    HOIST_RETURN_IF_ERROR(
        ReportBody(engine_.module().costs(), loop_, *body, report));

    Values results =
        RunMapBody(splice.builder(), *body, rows, arguments, shapes_,
                   splice.controls(), RunTimeShapes(splice));
    HOIST_RETURN_IF_ERROR(splice.builder().status());
    for (int i = 0; i < results.size(); ++i)
      results[i] = FillList(splice, outputs_.stacks[i].carry, results[i], rows);
    // What waited for the loop, such as a write to a variable, waits for all
    // this.
    for (const Value result : results)
      splice.controls().push_back(result.node());
    HOIST_RETURN_IF_ERROR(splice.Replace({}));
    for (Node* forwarder : outputs_.forwarders)
      Forward(engine_.module(), *forwarder, {}, {forwarder->inputs[0].node()});
    for (int i = 0; i < results.size(); ++i) {
      Node& stack = *outputs_.stacks[i].node;
      Forward(engine_.module(), stack, {results[i]}, {stack.inputs[0].node()});
    }
    dead.insert(dead.end(), outputs_.dead.begin(), outputs_.dead.end());
    return absl::OkStatus();
  }

 private:
  const Node& Start(int carry) const {
    return *SkipIdentities(loop_.inputs[carry]).node();
  }

  bool StartsAs(int carry, std::string_view op) const {
    return Start(carry).Is(op) && !Start(carry).is_named;
  }

  absl::Status KeepStackedItems() {
    Values items;
    for (const auto& [carry, stack] : outputs_.stacks) {
      if (!StartsAs(carry, "TensorListReserve"))
        return absl::UnimplementedError(
            "a list that it fills does not start empty");
      const Value shape = stack->inputs[1];
      if (!shape.type().Ints() && graph_.Ancestors({shape.node()})[loop_.id])
        return absl::UnimplementedError(
            "the shape of its items is computed from its results");
      items.push_back(map_.body.results[carry]);
      shapes_.push_back(
          Merge(SpelledShape(shape), SpelledShape(Start(carry).inputs[0])));
    }
    map_.body.results = std::move(items);
    map_.body.Prune();
    return absl::OkStatus();
  }

  // The tensor outside the loop of which `node` reads row i in iteration i.
  Value TensorReadBy(const Node& node) const {
    Value index;
    if (node.Is("StridedSlice")) index = IndexOfSlice(node);
    if (node.Is("TensorListGetItem") ||
        (node.Is("GatherV2") && node.inputs[2].type().Int() == 0 &&
         node.Attr<int64_t>("batch_dims") == 0))
      index = node.inputs[1];
    if (!index || !Has(index, Role::kCounter) ||
        !Has(node.inputs[0], Role::kInvariant) || IsHandle(node.types[0].dtype))
      return {};
    const int carry = ParameterOf(node.inputs[0]);
    if (!node.Is("TensorListGetItem")) return loop_.inputs[carry];
    return StartsAs(carry, "TensorListFromTensor") ? Start(carry).inputs[0]
                                                   : Value();
  }

  bool Has(Value value, Role role) const {
    const int carry = ParameterOf(value);
    return carry >= 0 && carry < map_.roles.size() && map_.roles[carry] == role;
  }

  // Each tensor that is read row by row gets a parameter, after the carries.
  void SliceReads() {
    absl::flat_hash_map<Value, Value> parameters;
    for (int id = 0, size = map_.body.size(); id < size; ++id) {
      Node& node = *map_.body.nodes()[id];
      const Value tensor = TensorReadBy(node);
      if (!tensor) continue;
      Value& row = parameters[tensor];
      if (!row) {
        row = map_.body.AddParameter(
            node.name,
            {tensor.dtype(),
             Merge(tensor.shape().Row(), WithoutSymbols(node.types[0]).shape)});
        sliced_.push_back(tensor);
      }
      Forward(engine_.module(), node, {row}, {});
    }
  }

  Value CountRows(Splice& splice) {
    Builder& b = splice.builder();
    Values arguments;
    for (const int carry : KeepUsedParameters(map_.limits))
      arguments.push_back(splice.Input(loop_.inputs[carry]));
    for (Value limit : Inline(b, map_.limits, arguments).results) {
      limit = b.Reshape(limit, std::vector<int64_t>());
      if (!limit_) limit_ = limit;
      if (!AreSame(limit, limit_))
        limit_ = b.Op("Minimum", {b.Cast(limit, DType::kInt64),
                                  b.Cast(limit_, DType::kInt64)});
    }
    const bool is_size = RowCount(limit_).is_symbol();
    const Value rows =
        b.Cast(is_size ? limit_ : b.Op("Maximum", {limit_, 0}), DType::kInt32);
    if (rows && rows.node()->generated && !RowCount(rows).known() &&
        !RowCount(rows).is_symbol())
      SetElements(rows.node()->types[rows.index()],
                  {engine_.module().NewSymbol()});
    return rows;
  }

  // A map ignores further rows, and fails on too few.
  static Value FirstRows(Splice& splice, Value tensor, Value rows) {
    Builder& b = splice.builder();
    if (tensor.shape().dim(0).SameAs(RowCount(rows))) return tensor;
    const Value enough = b.Op("GreaterEqual", {b.DimOf(tensor, 0), rows});
    if (enough.type().Int() != 1)
      splice.controls().push_back(
          b.Op("Assert",
               {enough, b.String("An argument of a map has too few rows.")})
              .node());
    return b.Subvector(tensor, 0, rows);
  }

  absl::StatusOr<Values> Arguments(Splice& splice, Value rows,
                                   BatchRequest& request) {
    Builder& b = splice.builder();
    const int carries = loop_.num_inputs();
    Values arguments;
    const std::vector<int> used = KeepUsedParameters(map_.body);
    request.types = TypesOf(map_.body.parameters);
    for (const int i : used) {
      if (i < carries && map_.roles[i] == Role::kOutput)
        return absl::UnimplementedError("it reads a list that it fills");
      const bool is_uniform = i < carries && map_.roles[i] == Role::kInvariant;
      request.forms.push_back(is_uniform ? Form::kUniform : Form::kBatched);
      arguments.push_back(
          is_uniform ? splice.Input(loop_.inputs[i])
          : i < carries
              ? b.Cast(b.Range(0, rows), loop_.types[i].dtype)
              : FirstRows(splice, splice.Input(sliced_[i - carries]), rows));
    }
    return arguments;
  }

  // For each result whose `element_shape` is not constant, what that says.
  Values RunTimeShapes(Splice& splice) const {
    Values shapes;
    for (const auto& [carry, stack] : outputs_.stacks) {
      const Value given = stack->inputs[1];
      const Value reserved = Start(carry).inputs[0];
      Builder& b = splice.builder();
      shapes.push_back(given.type().Ints() && reserved.type().Ints()
                           ? Value()
                           : b.Op("Maximum", {splice.Input(given),
                                              b.Cast(splice.Input(reserved),
                                                     DType::kInt32)}));
    }
    return shapes;
  }

  // The items that the loop did not reach are zeros.
  Value FillList(Splice& splice, int carry, Value items, Value rows) const {
    Builder& b = splice.builder();
    const Value size = Start(carry).inputs[1];
    if (AreSame(size, limit_)) return items;
    Value missing = b.Sub(splice.Input(size), rows);
    if (!map_.grows[carry])
      missing = b.Checked(missing, b.Op("GreaterEqual", {missing, 0}),
                          "A map has more rows than its list has items.");
    if (size.type().Int() == 0 && map_.grows[carry]) return items;
    missing = b.Op("Maximum", {missing, 0});
    return b.Op(
        "ConcatV2",
        {items, b.Zeros(b.Vector({missing, b.DimsOf(items, 1)}), items.dtype()),
         0});
  }

  Engine& engine_;
  Graph& graph_;
  Node& loop_;
  MapLoop map_;
  LoopOutputs outputs_;
  // What the lists declare of their items, for each stack.
  std::vector<Shape> shapes_;
  Values sliced_;
  Value limit_;
};

}  // namespace

absl::Status HoistWhile(Engine& engine, Graph& graph, const Uses& uses,
                        Node& loop, bool in_frames, LoopReport& report,
                        std::vector<Node*>& dead) {
  HOIST_ASSIGN_OR_RETURN(MapLoop map, AnalyzeLoop(engine.module(), loop));
  const Graph* body =
      engine.module().FindFunction(loop.Attr<FunctionRef>("body").name);
  if (body != nullptr)
    HOIST_RETURN_IF_ERROR(engine.CheckGradientsAllow(*body, LoopKind::kWhile));
  HOIST_ASSIGN_OR_RETURN(LoopOutputs outputs, FindLoopOutputs(uses, loop, map));
  return MapRewriter(engine, graph, loop, std::move(map), std::move(outputs))
      .Rewrite(in_frames, report, dead);
}

}  // namespace hoist
