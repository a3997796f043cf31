#include "hoist/vectorization/recurrences/hoist_out.h"

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/conversion/row_loop.h"
#include "hoist/vectorization/engine/batch_body.h"
#include "hoist/vectorization/loops/loop_analysis.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/row_count.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {
namespace {

class RecurrenceRewriter {
 public:
  RecurrenceRewriter(Engine& engine, Graph& graph, Node& node,
                     Recurrence recurrence)
      : engine_(engine),
        module_(engine.module()),
        node_(node),
        recurrence_(std::move(recurrence)),
        loop_(recurrence_.loop),
        splice_(module_, graph, node, HasFrames(graph)),
        b_(splice_.builder()) {
    // The loop goes on waiting for its own inputs.
    splice_.controls().clear();
  }

  absl::Status Rewrite(LoopReport& report) {
    const Value rows = CountIterations(splice_, node_, recurrence_.trips).rows;
    BatchRequest request{.rows = RowCount(rows), .origin = LoopKind::kWhile};
    Values arguments;
    HOIST_ASSIGN_OR_RETURN(const Graph row,
                           RowFunction(rows, request, arguments));
    HOIST_RETURN_IF_ERROR(b_.status());
    engine_.LimitRows(request);
    HOIST_ASSIGN_OR_RETURN(const std::unique_ptr<BatchedFunction> batched,
                           BatchBody(engine_, row, request));
    if (batched->has_loop() || request.rows == 0)
      return absl::UnimplementedError("that work would be in a loop too");

    const std::vector<Shape> shapes = ShapesOfRows();
    Values spelled;
    for (const Shape& shape : shapes)
      spelled.push_back(ElementShape(b_, shape));
    const Values stacks = RunMapBody(b_, *batched, rows, arguments, shapes,
                                     splice_.controls(), spelled);
    Values lists;
    for (int i = 0; i < stacks.size(); ++i)
      lists.push_back(b_.Op("TensorListFromTensor", {stacks[i], spelled[i]}));
    HOIST_RETURN_IF_ERROR(b_.status());
    // TensorFlow cannot add the inputs for a gradient to a While that has
    // control inputs, so a list waits in its place.
    lists.back().node()->control_inputs = splice_.controls();
    HOIST_RETURN_IF_ERROR(ReadFrom(lists));
    HOIST_RETURN_IF_ERROR(splice_.Precede(GrownLoop(lists)));
    AddToReport(*batched, report);
    return absl::OkStatus();
  }

 private:
  std::vector<Shape> ShapesOfRows() const {
    std::vector<Shape> shapes;
    shapes.reserve(recurrence_.row_values.size());
    for (const Value value : recurrence_.row_values)
      shapes.push_back(WithoutSymbols(value.type()).shape);
    return shapes;
  }

  // Gives the row values of one iteration, from its counters.
  absl::StatusOr<Graph> RowFunction(Value rows, BatchRequest& request,
                                    Values& arguments) {
    HOIST_ASSIGN_OR_RETURN(Graph row,
                           loop_.Excerpt(module_, recurrence_.row_values));
    Values inputs = loop_.inputs;
    for (int id = 0, size = row.size(); id < size; ++id) {
      Node& read = *row.nodes()[id];
      const Value tensor = loop_.SourceOfItem(read);
      if (!tensor) continue;
      inputs.push_back(tensor);
      HOIST_RETURN_IF_ERROR(
          GatherFromParameter(module_, row, read, tensor.type()));
    }
    for (const int position : KeepUsedParameters(row)) {
      const int64_t step = position < recurrence_.steps.size()
                               ? recurrence_.steps[position].value_or(0)
                               : 0;
      Value argument = splice_.Input(inputs[position]);
      if (step != 0) {
        const Value places = b_.Cast(b_.Range(0, rows), argument.dtype());
        argument = b_.Add(argument, b_.Mul(places, step));
      }
      arguments.push_back(argument);
      request.forms.push_back(step != 0 ? Form::kBatched : Form::kUniform);
    }
    request.types = TypesOf(row.parameters);
    request.map_shapes = ShapesOfRows();
    return row;
  }

  // Makes the body take each row value from its list.
  absl::Status ReadFrom(const Values& lists) {
    Builder inner(module_, loop_.body, "hoisted");
    absl::flat_hash_map<Value, Value> successors;
    for (int i = 0; i < lists.size(); ++i) {
      const Value old = recurrence_.row_values[i];
      successors[old] = inner.Op("TensorListGetItem",
                                 {loop_.AddInvariant(lists[i]),
                                  loop_.body.parameters[recurrence_.counter],
                                  ElementShape(inner, old.shape())},
                                 {{"element_dtype", old.dtype()}});
      loop_.limits.AddParameter("", lists[i].type());
    }
    HOIST_RETURN_IF_ERROR(inner.status());
    return loop_.Tidy(module_, successors);
  }

  Node GrownLoop(const Values& lists) {
    Node grown = node_;
    auto shapes = grown.Attr<std::vector<Shape>>("output_shapes");
    for (const Value list : lists) {
      grown.inputs.push_back(list);
      grown.types.push_back(list.type());
      if (!shapes.empty()) shapes.push_back(Shape::Scalar());
    }
    grown.attrs.Set("T", DTypesOf(grown.inputs));
    grown.attrs.Set("output_shapes", shapes);
    grown.attrs.Erase("_output_shapes");
    // TensorFlow's gradient ignores the carries beyond this number.
    grown.attrs.Erase("_num_original_outputs");
    for (const auto& [attr, function] :
         {std::pair("cond", &loop_.limits), {"body", &loop_.body}}) {
      function->name += "_hoisted";
      FinishFunction(module_, *function);
      grown.attrs.Set(attr, AddFunction(module_, std::move(*function)));
    }
    return grown;
  }

  Engine& engine_;
  Module& module_;
  Node& node_;
  Recurrence recurrence_;
  MapLoop& loop_;
  Splice splice_;
  Builder& b_;
};

}  // namespace

absl::Status HoistOut(Engine& engine, Graph& graph, Node& loop,
                      Recurrence recurrence, LoopReport& report) {
  HOIST_RETURN_IF_ERROR(engine.CheckGradientsAllow(loop));
  return RecurrenceRewriter(engine, graph, loop, std::move(recurrence))
      .Rewrite(report);
}

}  // namespace hoist
