#include "hoist/vectorization/map_defun.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/function_builder.h"
#include "hoist/graph/status_macros.h"
#include "hoist/graph/validate.h"
#include "hoist/vectorization/splice.h"

namespace hoist {
namespace {

absl::StatusOr<BatchRequest> RequestFor(const Node& node) {
  BatchRequest request{.map_shapes =
                           node.Attr<std::vector<Shape>>("output_shapes")};
  const int sliced = SlicedInputs(node);
  if (sliced == 0 || node.num_outputs() == 0)
    return absl::InvalidArgumentError("it has no arguments or no outputs");
  for (int i = 0; i < node.num_inputs(); ++i) {
    const TensorType& type = node.inputs[i].type();
    if (i >= sliced) {
      request.types.push_back(type);
      request.forms.push_back(Form::kUniform);
      continue;
    }
    if (type.shape.rank() == 0 ||
        !Shape::Vector(request.rows)
             .IsCompatibleWith(Shape::Vector(type.shape.dim(0)))) {
      return absl::InvalidArgumentError(
          "its arguments do not have one leading dimension");
    }
    request.rows = Merge(request.rows, type.shape.dim(0));
    request.types.push_back({type.dtype, type.shape.Row()});
    request.forms.push_back(IsHandle(type.dtype) ? Form::kHandles
                                                 : Form::kBatched);
  }
  if (request.rows == 0) return absl::UnimplementedError("it never has a row");
  return request;
}

// MapDefun fails on a scalar, and on leading dimensions that differ.
Value CountRows(Builder& b, absl::Span<const Value> sliced,
                std::vector<Node*>& checks) {
  const auto is_static = [](Value input) {
    return input.shape().dim(0).known();
  };
  const Value model = std::ranges::any_of(sliced, is_static)
                          ? *std::ranges::find_if(sliced, is_static)
                          : sliced[0];
  const Value rows = b.DimOf(model, 0);
  if (model.rank() < 0) checks.push_back(rows.node());
  Value agree;
  for (const Value input : sliced) {
    if (input == model || input.shape().dim(0).SameAs(model.shape().dim(0)))
      continue;
    const Value same = b.Op("Equal", {b.DimOf(input, 0), rows});
    agree = agree ? b.Op("LogicalAnd", {agree, same}) : same;
  }
  if (agree) {
    checks.push_back(
        b.Op("Assert",
             {agree,
              b.String(
                  "The arguments of a map differ in their first dimension.")})
            .node());
  }
  return rows;
}

absl::Status Rewrite(Engine& engine, Graph& graph, Node& node, bool in_frames,
                     LoopReport& report) {
  HOIST_ASSIGN_OR_RETURN(const BatchRequest request, RequestFor(node));
  HOIST_ASSIGN_OR_RETURN(
      const BatchedFunction* body,
      engine.BatchFunction(node.Attr<FunctionRef>("f"), request));
  if (DTypesOf(body->graph.results) != DTypesOf(node.output(0).outputs())) {
    return absl::InvalidArgumentError(
        "its function does not return the types that it declares");
  }
  HOIST_RETURN_IF_ERROR(ReportBody(*body, report));

  Splice splice(engine.module(), graph, node, in_frames);
  const Value rows =
      CountRows(splice.builder(),
                absl::MakeConstSpan(splice.inputs()).first(SlicedInputs(node)),
                splice.controls());
  return splice.Replace(
      splice.RunBody(*body, rows, splice.inputs(), *request.map_shapes));
}

}  // namespace

int SlicedInputs(const Node& node) {
  return node.op->Count(node.op->inputs[0], node.attrs);
}

LoopReport HoistMapDefun(Engine& engine, Graph& graph, Node& node,
                         bool in_frames) {
  LoopReport report{node.name, node.op->name, graph.name};
  const absl::Status status =
      HasKnownArity(node) && HasAllInputs(node)
          ? Rewrite(engine, graph, node, in_frames, report)
          : absl::UnimplementedError("the number of its inputs is not known");
  if (!status.ok()) {
    report.reason = status.message();
    report.hoisted.clear();
  }
  return report;
}

}  // namespace hoist
