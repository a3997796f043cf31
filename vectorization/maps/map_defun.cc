#include "hoist/vectorization/maps/map_defun.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/placement.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/map_defun_request.h"
#include "hoist/vectorization/maps/splice.h"

namespace hoist {

absl::Status HoistMapDefun(Engine& engine, Graph& graph, Node& node,
                           bool in_frames, LoopReport& report) {
  if (!HasKnownArity(node) || !HasAllInputs(node))
    return absl::UnimplementedError("the number of its inputs is not known");
  HOIST_ASSIGN_OR_RETURN(BatchRequest request, MapDefunRequest(node));
  request.may_compile = MayRunOnCpu(node);
  engine.LimitRows(request);
  HOIST_ASSIGN_OR_RETURN(
      const BatchedFunction* body,
      engine.BatchFunction(node.Attr<FunctionRef>("f"), request));
  if (DTypesOf(body->graph.results) != DTypesOf(node.output(0).outputs())) {
    return absl::InvalidArgumentError(
        "its function does not return the types that it declares");
  }
  HOIST_RETURN_IF_ERROR(
      ReportBody(engine.module().costs(), node, *body, report));

  Splice splice(engine.module(), graph, node, in_frames);
  Builder& b = splice.builder();
  std::vector<Value> inputs;
  for (const Value input : node.inputs) inputs.push_back(splice.Input(input));
  std::vector<Value> lengths(SlicedInputs(node));
  for (int i = 0; i < lengths.size(); ++i) {
    const Value input = inputs[i];
    lengths[i] = b.DimOf(input, 0);
    // It fails for a scalar, as the loop did.
    if (input.rank() < 0) splice.controls().push_back(lengths[i].node());
  }
  const Value rows = CommonLength(b, lengths, splice.controls());
  return splice.Replace(RunMapBody(b, *body, rows, inputs, *request.map_shapes,
                                   splice.controls()));
}

}  // namespace hoist
