#include "hoist/vectorization/maps/map_fn.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/maps/composites.h"
#include "hoist/vectorization/maps/loop_analysis.h"
#include "hoist/vectorization/maps/loop_outputs.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/splice.h"
#include "hoist/vectorization/values/joined.h"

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

// A loop over variants has no batched form, but what it becomes has. It needs
// no schedule, as the outer map will get one.
void HoistInnerCompositeMaps(Engine& outer, Graph& body) {
  if (std::ranges::none_of(
          body.nodes(), [](const Node* node) { return HandlesAllRows(*node); }))
    return;
  Engine engine = outer.Unscheduled();
  std::vector<Node*> dead;
  for (int id = 0, size = body.size(); id < size; ++id) {
    Node& loop = *body.nodes()[id];
    if (KindOf(loop) != NodeKind::kWhile ||
        PurposeOf(loop) != LoopPurpose::kNone)
      continue;
    LoopReport report;
    // One that stays is reported with the outer map.
    HoistWhile(engine, body, Uses(body, {}), loop, false, report, dead)
        .IgnoreError();
  }
}

// Turns the body of a map loop into a function of one row.
class MapRewriter {
 public:
  MapRewriter(Engine& engine, Graph& graph, const Uses& uses, Node& loop,
              MapLoop map, LoopOutputs outputs)
      : engine_(engine),
        graph_(graph),
        uses_(uses),
        loop_(loop),
        map_(std::move(map)),
        outputs_(std::move(outputs)) {}

  absl::Status Rewrite(bool in_frames, LoopReport& report,
                       std::vector<Node*>& dead) {
    if (outputs_.stacks.empty() && map_.body.control_outputs.empty())
      return absl::UnimplementedError("none of its results is in use");
    Splice splice(engine_.module(), graph_, loop_, in_frames);
    const Value rows = CountRows(splice);
    HOIST_RETURN_IF_ERROR(OpenComposites());
    HoistInnerCompositeMaps(engine_, map_.body);
    HOIST_RETURN_IF_ERROR(KeepStackedItems());
    SliceReads();
    BatchRequest request{.rows = RowCount(rows),
                         .map_shapes = shapes_,
                         .origin = LoopKind::kWhile,
                         .may_compile = MayRunOnCpu(loop_),
                         .joins = joins_};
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
    const std::vector<Values> outputs = Outputs(splice, results, rows);
    std::vector<std::pair<Node*, Value>> shapes = ShapesOfEncoded(splice);
    // What waited for the loop, such as a write to a variable, waits for all
    // this.
    for (const Values& values : outputs) {
      for (const Value value : values)
        splice.controls().push_back(value.node());
    }
    HOIST_RETURN_IF_ERROR(splice.Replace({}));
    Module& module = engine_.module();
    for (Node* forwarder : outputs_.forwarders)
      Forward(module, *forwarder, {}, {forwarder->inputs[0].node()});
    for (int i = 0; i < outputs.size(); ++i) {
      Node& stack = *outputs_.stacks[i].node;
      Forward(module, decoders_[i] != nullptr ? *decoders_[i] : stack,
              outputs[i], {stack.inputs[0].node()});
      if (decoders_[i] != nullptr) dead.push_back(&stack);
    }
    for (const auto& [node, shape] : shapes)
      Forward(module, *node, {shape}, {});
    InferAfterDecoders();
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

  // The node that takes the stack apart into a ragged or sparse tensor, if that
  // is all its use.
  Node* DecoderOf(const LoopOutputs::Stack& stack) const {
    const Value result = stack.node->output(0);
    const auto& users = uses_.Consumers(stack.node);
    const Node& encoder =
        *SkipIdentities(map_.body.results[stack.carry]).node();
    const bool decodes = users.size() == 1 && !uses_.IsExposed(result) &&
                         users[0]->num_inputs() == 1 &&
                         users[0]->inputs[0] == result &&
                         users[0]->control_inputs.empty() &&
                         DecodesStackOf(encoder, *users[0]) &&
                         AreSame(Start(stack.carry).inputs[1], limit_);
    return decodes ? users[0] : nullptr;
  }

  absl::Status KeepStackedItems() {
    for (const auto& [carry, stack] : outputs_.stacks) {
      if (!StartsAs(carry, "TensorListReserve"))
        return absl::UnimplementedError(
            "a list that it fills does not start empty");
      const Value shape = stack->inputs[1];
      if (!shape.type().Ints() && graph_.Ancestors({shape.node()})[loop_.id])
        return absl::UnimplementedError(
            "the shape of its items is computed from its results");
    }
    joins_ = std::ranges::all_of(outputs_.stacks, [&](const auto& stack) {
      return !IsHandle(stack.node->types[0].dtype) ||
             DecoderOf(stack) != nullptr;
    });
    Builder b(engine_.module(), map_.body, "result");
    Values items;
    for (const LoopOutputs::Stack& stack : outputs_.stacks) {
      const Value item = map_.body.results[stack.carry];
      first_results_.push_back(static_cast<int>(items.size()));
      if (decoders_.emplace_back(joins_ ? DecoderOf(stack) : nullptr) ==
          nullptr) {
        items.push_back(item);
        shapes_.push_back(Merge(SpelledShape(stack.node->inputs[1]),
                                SpelledShape(Start(stack.carry).inputs[0])));
        continue;
      }
      const Values parts = PartsOfRow(b, *SkipIdentities(item).node());
      HOIST_RETURN_IF_ERROR(b.status());
      for (const Value part : parts) {
        const Value wrapped = WrappedBy(part);
        items.push_back(part);
        shapes_.push_back(
            WithoutSymbols(
                {.shape = wrapped ? wrapped.shape().Row() : part.shape()})
                .shape);
      }
    }
    first_results_.push_back(static_cast<int>(items.size()));
    map_.body.results = std::move(items);
    map_.body.Prune();
    return absl::OkStatus();
  }

  // For each stack, what it gives; or its decoder, if it has one.
  std::vector<Values> Outputs(Splice& splice, const Values& results,
                              Value rows) const {
    std::vector<Values> outputs;
    for (int i = 0; i < outputs_.stacks.size(); ++i) {
      const Values parts(results.begin() + first_results_[i],
                         results.begin() + first_results_[i + 1]);
      outputs.push_back(decoders_[i] != nullptr
                            ? Assemble(splice.builder(), *decoders_[i], parts)
                            : Values{FillList(splice, outputs_.stacks[i].carry,
                                              parts[0], rows)});
    }
    return outputs;
  }

  // Reads the rows of ragged and sparse tensors from those themselves.
  absl::Status OpenComposites() {
    Graph& body = map_.body;
    for (int id = 0, size = body.size(); id < size; ++id) {
      Node& decoder = *body.nodes()[id];
      if (decoder.num_inputs() != 1) continue;
      const Node& read = *SkipIdentities(decoder.inputs[0]).node();
      const Value encoded = TensorReadBy(read);
      if (!encoded || !read.Is("TensorListGetItem")) continue;
      Node& encoder = *SkipIdentities(encoded).node();
      if (!DecodesRowOf(encoder, decoder)) continue;
      Values whole;
      for (const Value input : encoder.inputs) {
        whole.push_back(body.AddParameter(input.node()->name, input.type()));
        added_.emplace_back(input, Form::kUniform);
      }
      Builder b(engine_.module(), body, decoder.name);
      const Values row = ReadRow(b, encoder, whole, read.inputs[1]);
      HOIST_RETURN_IF_ERROR(b.status());
      Forward(engine_.module(), decoder, row, {});
      if (std::ranges::count(opened_, &encoder) == 0)
        opened_.push_back(&encoder);
    }
    if (!opened_.empty()) InferTypes(engine_.module(), body);
    return absl::OkStatus();
  }

  // Nothing was known of what came out of a variant, which a later map needs.
  void InferAfterDecoders() {
    if (std::ranges::count(decoders_, nullptr) == std::ssize(decoders_)) return;
    absl::flat_hash_set<const Node*> stale(decoders_.begin(), decoders_.end());
    for (Node* node :
         graph_.TopologicalOrder().value_or(std::vector<Node*>())) {
      for (const Value input : node->inputs) {
        if (stale.contains(input.node())) stale.insert(node);
      }
      if (stale.contains(node)) InferNode(engine_.module(), *node);
    }
  }

  // tf.map_fn counts the rows of what it has encoded. Each node that does, and
  // what it can give without the encoder.
  std::vector<std::pair<Node*, Value>> ShapesOfEncoded(Splice& splice) const {
    std::vector<std::pair<Node*, Value>> shapes;
    for (const Node* encoder : opened_) {
      for (Node* user : uses_.Consumers(encoder)) {
        if (!user->Is("Shape") || user->inputs[0].node() != encoder) continue;
        Builder& b = splice.builder();
        shapes.emplace_back(
            user, b.Cast(ShapeOfEncoded(b, *encoder), user->types[0].dtype));
      }
    }
    return shapes;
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
        !Has(node.inputs[0], Role::kInvariant))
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
      if (!tensor || IsHandle(tensor.dtype())) continue;
      Value& row = parameters[tensor];
      if (!row) {
        row = map_.body.AddParameter(
            node.name,
            {tensor.dtype(),
             Merge(tensor.shape().Row(), WithoutSymbols(node.types[0]).shape)});
        added_.emplace_back(tensor, Form::kBatched);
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
      const bool is_uniform =
          i < carries ? map_.roles[i] == Role::kInvariant
                      : added_[i - carries].second == Form::kUniform;
      request.forms.push_back(is_uniform ? Form::kUniform : Form::kBatched);
      const Value given =
          i < carries ? loop_.inputs[i] : added_[i - carries].first;
      arguments.push_back(is_uniform ? splice.Input(given)
                          : i < carries
                              ? b.Cast(b.Range(0, rows), given.dtype())
                              : FirstRows(splice, splice.Input(given), rows));
    }
    return arguments;
  }

  // For each result whose `element_shape` is not constant, what that says.
  Values RunTimeShapes(Splice& splice) const {
    Values shapes(shapes_.size());
    for (int i = 0; i < outputs_.stacks.size(); ++i) {
      const auto& [carry, stack] = outputs_.stacks[i];
      const Value given = stack->inputs[1];
      const Value reserved = Start(carry).inputs[0];
      Builder& b = splice.builder();
      if (decoders_[i] != nullptr ||
          (given.type().Ints() && reserved.type().Ints()))
        continue;
      shapes[first_results_[i]] = b.Op(
          "Maximum",
          {splice.Input(given), b.Cast(splice.Input(reserved), DType::kInt32)});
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
  const Uses& uses_;
  Node& loop_;
  MapLoop map_;
  LoopOutputs outputs_;
  // For each stack, what decodes it or null, and where its results start.
  std::vector<Node*> decoders_;
  std::vector<int> first_results_;
  bool joins_ = false;
  // What is declared of each result.
  std::vector<Shape> shapes_;
  // The arguments for the parameters after the carries.
  std::vector<std::pair<Value, Form>> added_;
  // The encoders whose inputs are among those.
  std::vector<const Node*> opened_;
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
  return MapRewriter(engine, graph, uses, loop, std::move(map),
                     std::move(outputs))
      .Rewrite(in_frames, report, dead);
}

}  // namespace hoist
