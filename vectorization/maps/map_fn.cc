#include "hoist/vectorization/maps/map_fn.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/loops/loop_outputs.h"
#include "hoist/vectorization/maps/composites.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/map_results.h"
#include "hoist/vectorization/maps/random_state.h"
#include "hoist/vectorization/maps/row_count.h"
#include "hoist/vectorization/maps/splice.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

using Role = Carry::Role;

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

// The tensor whose row i the node makes item i of a list, as TensorFlow 1 does
// to unstack it; or null.
Value TensorScatteredBy(const Node& node) {
  if (!node.Is("TensorListScatterIntoExistingList") || node.is_named) return {};
  const Node& places = *SkipIdentities(node.inputs[2]).node();
  const bool is_in_order =
      SkipIdentities(node.inputs[0]).node()->Is("TensorListReserve") &&
      places.Is("Range") && places.inputs[0].type().Int() == 0 &&
      places.inputs[2].type().Int() == 1;
  return is_in_order ? node.inputs[1] : Value();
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
              MapLoop map, bool in_frames)
      : engine_(engine),
        uses_(uses),
        loop_(loop),
        map_(std::move(map)),
        splice_(engine.module(), graph, loop, in_frames,
                map_.reads_again ? map_.counted_by : nullptr) {}

  absl::Status Rewrite(LoopOutputs outputs, LoopReport& report,
                       std::vector<Node*>& dead) {
    if (outputs.stacks.empty() && outputs.needed.empty() &&
        map_.body.control_outputs.empty() &&
        std::ranges::count(map_.carries, Role::kPush, &Carry::role) == 0)
      return absl::UnimplementedError("none of its results is in use");
    if (outputs.stacks.empty() && !outputs.needed.empty() &&
        !WorksOnRows(engine_.module(), splice_.builder().graph(), loop_))
      return absl::UnimplementedError("it does not work on rows");
    const auto [limit, rows] =
        CountIterations(splice_, *map_.counted_by, map_.limits);
    if (engine_.options().batch_seeded_random) {
      for (const auto& [read, states] : AdvanceStatesOnce(splice_, map_, rows))
        ReadRowOf(states, *read);
    }
    HOIST_RETURN_IF_ERROR(OpenComposites());
    HoistInnerCompositeMaps(engine_, map_.body);
    MapResults results(splice_, uses_, loop_, map_, std::move(outputs), limit,
                       rows);
    HOIST_RETURN_IF_ERROR(results.Select());
    HOIST_RETURN_IF_ERROR(SliceReads());
    BatchRequest request{.rows = RowCount(rows),
                         .map_shapes = results.shapes(),
                         .origin = LoopKind::kWhile,
                         .may_compile = MayRunOnCpu(loop_),
                         .joins = results.joins()};
    if (request.rows == 0)
      return absl::UnimplementedError("it never has a row");
    const Values arguments = Arguments(rows, request);
    HOIST_RETURN_IF_ERROR(CheckItemsFit(results, request));
    engine_.LimitRows(request);
    HOIST_ASSIGN_OR_RETURN(const std::unique_ptr<BatchedFunction> body,
                           BatchBody(engine_, map_.body, request));
    HOIST_RETURN_IF_ERROR(
        ReportBody(engine_.module().costs(), loop_, *body, report));

    const Values stacks =
        RunMapBody(splice_.builder(), *body, rows, arguments, results.shapes(),
                   splice_.controls(), results.run_time_shapes());
    HOIST_RETURN_IF_ERROR(splice_.builder().status());
    const std::vector<std::pair<Node*, Value>> shapes = ShapesOfEncoded();
    HOIST_RETURN_IF_ERROR(results.Deliver(stacks, dead));
    for (const auto& [node, shape] : shapes)
      Forward(engine_.module(), *node, {shape}, {});
    if (engine_.module().target().is_exporter()) GatherItemsOutside();
    return absl::OkStatus();
  }

 private:
  // A fold reads its first item before the loop, and an exporter may know the
  // list only as the input of a loop.
  void GatherItemsOutside() {
    for (const Value list : map_.inputs) {
      const Value tensor = TensorBehind(list);
      if (!tensor) continue;
      for (Node* reader : uses_.Consumers(list.node())) {
        if (!reader->Is("TensorListGetItem") || reader->inputs[0] != list)
          continue;
        Rewriter r(engine_.module(), splice_.builder().graph(), *reader);
        r.Forward({GatherDensely(r, tensor, reader->inputs[1])}).IgnoreError();
      }
    }
  }

  // The loop holds one item at a time, however many iterations it has.
  absl::Status CheckItemsFit(const MapResults& results,
                             const BatchRequest& request) const {
    const CostModel& costs = engine_.module().costs();
    double read = 0;
    for (int i = 0; i < request.types.size(); ++i) {
      if (request.forms[i] == Form::kBatched)
        read += costs.Size(request.types[i]) * ByteSize(request.types[i].dtype);
    }
    if (costs.StacksItems(results.folded_bytes(), read, request.rows))
      return absl::OkStatus();
    return Stays("what it sums would take far more memory for all rows at once",
                 "Return that from a tf.map_fn, if there is room for it.");
  }

  // Reads the rows of ragged and sparse tensors from those themselves.
  absl::Status OpenComposites() {
    Graph& body = map_.body;
    for (int id = 0, size = body.size(); id < size; ++id) {
      Node& decoder = *body.nodes()[id];
      if (decoder.num_inputs() != 1) continue;
      const Node& read = *SkipIdentities(decoder.inputs[0]).node();
      if (!read.Is("TensorListGetItem")) continue;
      const Value encoded = TensorReadBy(read);
      if (!encoded) continue;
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

  // tf.map_fn counts the rows of what it has encoded. Each node that does, and
  // what it can give without the encoder.
  std::vector<std::pair<Node*, Value>> ShapesOfEncoded() {
    std::vector<std::pair<Node*, Value>> shapes;
    for (const Node* encoder : opened_) {
      for (Node* user : uses_.Consumers(encoder)) {
        if (!user->Is("Shape") || user->inputs[0].node() != encoder) continue;
        Builder& b = splice_.builder();
        shapes.emplace_back(
            user, b.Cast(ShapeOfEncoded(b, *encoder), user->types[0].dtype));
      }
    }
    return shapes;
  }

  // The carry of which `node` reads row i in iteration i, or -1.
  int CarryReadBy(const Node& node) const {
    Value index;
    if (node.Is("StridedSlice")) index = IndexOfSlice(node);
    if (node.Is("TensorListGetItem") ||
        (node.Is("GatherV2") && node.inputs[2].type().Int() == 0 &&
         node.Attr<int64_t>("batch_dims") == 0))
      index = node.inputs[1];
    return index && map_.Has(index, Role::kCounter) &&
                   map_.Has(node.inputs[0], Role::kInvariant)
               ? ParameterOf(node.inputs[0])
               : -1;
  }

  // That carry as a tensor outside the loop, or null.
  Value TensorReadBy(const Node& node) {
    const int carry = CarryReadBy(node);
    if (carry < 0) return {};
    const Value whole = map_.inputs[carry];
    if (!node.Is("TensorListGetItem")) return whole;
    const Node& start = *SkipIdentities(whole).node();
    if (start.Is("TensorListFromTensor") && !start.is_named)
      return start.inputs[0];
    const HandleType* list = ListOf(whole.type());
    if (list == nullptr || IsHandle(list->item.dtype) ||
        !list->item.shape.IsFullyKnown() ||
        list->item.dtype != node.types[0].dtype)
      return TensorScatteredBy(start);
    return StackOf(carry, list->item);
  }

  Value StackOf(int carry, const TensorType& item) {
    Builder& b = splice_.builder();
    Value& stack = stacks_[carry];
    if (stack) return stack;
    stack =
        b.Op("TensorListStack",
             {splice_.Input(map_.inputs[carry]), ElementShape(b, item.shape)},
             {{"element_dtype", item.dtype}});
    if (map_.carries[carry].is_reversed)
      stack = b.Op("ReverseV2", {stack, {0}});
    return stack;
  }

  // Each tensor that is read row by row gets a parameter, after the carries.
  void ReadRowOf(Value tensor, Node& reader) {
    Value& row = rows_of_[tensor];
    if (!row) {
      row = map_.body.AddParameter(
          reader.name,
          {tensor.dtype(),
           Merge(tensor.shape().Row(), WithoutSymbols(reader.types[0]).shape)});
      added_.emplace_back(tensor, Form::kBatched);
    }
    Forward(engine_.module(), reader, {row}, {});
  }

  absl::Status SliceReads() {
    for (int id = 0, size = map_.body.size(); id < size; ++id) {
      Node& node = *map_.body.nodes()[id];
      if (const Value rows = TensorReadBy(node)) {
        if (!IsHandle(rows.dtype())) ReadRowOf(rows, node);
      } else if (const Value source = map_.SourceOfItem(node)) {
        // Any other item, such as the next, is looked up in the tensor itself.
        added_.emplace_back(source, Form::kUniform);
        HOIST_RETURN_IF_ERROR(GatherFromParameter(engine_.module(), map_.body,
                                                  node, source.type()));
      }
    }
    return absl::OkStatus();
  }

  // A map ignores further rows, and fails on too few.
  Value FirstRows(Value tensor, Value rows) {
    Builder& b = splice_.builder();
    if (tensor.shape().dim(0).SameAs(RowCount(rows))) return tensor;
    const Value enough = b.Op("GreaterEqual", {b.DimOf(tensor, 0), rows});
    if (enough.type().Int() != 1)
      splice_.controls().push_back(
          b.Op("Assert",
               {enough, b.String("An argument of a map has too few rows.")})
              .node());
    return b.Subvector(tensor, 0, rows);
  }

  // For the parameter that the body had at `position`.
  std::pair<Value, Form> Argument(int position, const TensorType& type,
                                  Value rows) {
    const int carries = static_cast<int>(map_.carries.size());
    if (position >= carries) {
      const auto [given, form] = added_[position - carries];
      const Value input = splice_.Input(given);
      return {form == Form::kUniform ? input : FirstRows(input, rows), form};
    }
    Builder& b = splice_.builder();
    switch (map_.carries[position].role) {
      case Role::kCounter:
        return {b.Cast(b.Range(0, rows), type.dtype), Form::kBatched};
      case Role::kSaved:
        return {FirstRows(StackOf(position, type), rows), Form::kBatched};
      default:
        return {splice_.Input(map_.inputs[position]), Form::kUniform};
    }
  }

  Values Arguments(Value rows, BatchRequest& request) {
    Values arguments;
    const std::vector<int> used = KeepUsedParameters(map_.body);
    request.types = TypesOf(map_.body.parameters);
    for (int i = 0; i < used.size(); ++i) {
      const auto [argument, form] = Argument(used[i], request.types[i], rows);
      arguments.push_back(argument);
      request.forms.push_back(form);
    }
    return arguments;
  }

  Engine& engine_;
  const Uses& uses_;
  Node& loop_;
  MapLoop map_;
  Splice splice_;
  // The arguments for the parameters after the carries.
  std::vector<std::pair<Value, Form>> added_;
  absl::flat_hash_map<Value, Value> rows_of_;
  // By carry, the lists that are read as tensors.
  absl::flat_hash_map<int, Value> stacks_;
  // The encoders whose inputs are among the arguments.
  std::vector<const Node*> opened_;
};

}  // namespace

absl::Status HoistWhile(Engine& engine, Graph& graph, const Uses& uses,
                        Node& loop, bool in_frames, LoopReport& report,
                        std::vector<Node*>& dead) {
  HOIST_ASSIGN_OR_RETURN(MapLoop map,
                         AnalyzeLoop(engine.module(), graph, loop));
  HOIST_RETURN_IF_ERROR(engine.CheckGradientsAllow(loop));
  HOIST_ASSIGN_OR_RETURN(LoopOutputs outputs,
                         FindLoopOutputs(graph, uses, loop, map));
  return MapRewriter(engine, graph, uses, loop, std::move(map), in_frames)
      .Rewrite(std::move(outputs), report, dead);
}

}  // namespace hoist
