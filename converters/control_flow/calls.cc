// Calls that were too large to inline, and maps inside maps.

#include <algorithm>
#include <vector>

#include "hoist/converters/common/rules.h"
#include "hoist/converters/control_flow/callee.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/maps/map_body.h"
#include "hoist/vectorization/maps/map_defun_request.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

// Nested calls can multiply without bound.
constexpr int kMaxInlinedNodes = 2000;

// Adds the batched function to the module, once for all its callers.
absl::StatusOr<FunctionRef> Publish(Module& module,
                                    const BatchedFunction& callee,
                                    const Graph& original) {
  if (!callee.function) {
    HOIST_ASSIGN_OR_RETURN(
        Graph copy,
        Specialize(module, callee.graph, TypesOf(callee.graph.parameters)));
    if (original.attrs.Get<bool>("_noinline"))
      copy.attrs.Set("_noinline", true);
    callee.function = AddFunction(module, std::move(copy));
  }
  return *callee.function;
}

absl::Status ConvertCall(Lifting& c) {
  HOIST_ASSIGN_OR_RETURN(const Callees callees,
                         BatchCallees(c, c.RequestFor()));
  const FunctionRef function = CalleesOf(c.node())[0];
  HOIST_ASSIGN_OR_RETURN(const Graph* original,
                         c.module().Instantiate(function));
  if (c.module().HasCustomGradient(function.name))
    return c.Decline("its function has a gradient function for one row");
  if (MustCompile(c.node(), *original))
    return Stays(
        "its function must be compiled by XLA, where some ops behave "
        "differently",
        "Compile the whole map instead, or drop jit_compile.");
  if (ImplementsInterface(*original))
    return Stays(
        "its function implements an interface, and may be replaced by another",
        "Call it once for the whole batch.");
  HOIST_RETURN_IF_ERROR(UseCallees(c, callees));
  // In a plain GraphDef, a call has a gradient only if each op in it is one of
  // the few that have one in C++.
  if (c.origin() == LoopKind::kWhile &&
      callees[0]->graph.size() <= kMaxInlinedNodes) {
    return c.ReturnLifted(
        InlineBatched(c, *callees[0], c.rows(), c.live(), c.inputs()));
  }
  HOIST_ASSIGN_OR_RETURN(const FunctionRef batched,
                         Publish(c.module(), *callees[0], *original));
  const Values results =
      BuildCall(c, batched, BatchedArguments(c.rows(), c.live(), c.inputs()));
  return c.ReturnLifted(ValueReader(results).Next(callees[0]->result_forms));
}

// Each pair of an outer and an inner row becomes one row of a larger batch.
absl::Status ConvertMapDefun(Lifting& c) {
  if (std::ranges::any_of(c.inputs(), &Lifted::Is<Boxed>))
    return c.Decline("one of its inputs differs in size between rows");
  const int sliced = SlicedInputs(c.node());
  HOIST_ASSIGN_OR_RETURN(BatchRequest request, MapDefunRequest(c.node()));
  for (int i = 0; i < c.num_outputs(); ++i) {
    if (IsHandle(c.OutputType(i).dtype) ||
        !c.sizes().Has(c.OutputType(i).shape.Row())) {
      return c.Decline("the shape of its results may differ between rows");
    }
  }
  std::vector<Value> lengths(sliced);
  for (int i = 0; i < sliced; ++i) lengths[i] = c.Element(c.RowShape(i), 0);
  std::vector<Node*> checks;
  const Value inner_rows = CommonLength(c, lengths, checks);
  const Value pairs = c.Mul(c.rows(), inner_rows);
  const Value outer_row =
      c.Op("FloorDiv", {c.Range(0, pairs), c.Op("Maximum", {inner_rows, 1})});

  std::vector<Lifted> arguments;
  arguments.reserve(c.num_inputs());
  for (int i = 0; i < c.num_inputs(); ++i) {
    arguments.push_back(
        i < sliced ? Batched{FoldRows(c, c.Batched(i))}
                   : c.batch().Take(c.input(i), c.InputType(i), outer_row));
  }
  request.rows = RowCount(pairs);
  request.origin = c.origin();
  request.forms = FormsOf(arguments);
  HOIST_ASSIGN_OR_RETURN(const Callees callees, BatchCallees(c, request));
  HOIST_RETURN_IF_ERROR(UseCallees(c, callees));
  c.risks().with_idle_rows = c.risks().with_only_idle_rows = true;

  Values results = RunMapBody(c, *callees[0], pairs, Flatten(arguments),
                              *request.map_shapes, checks);
  for (Value& result : results)
    result = c.Reshape(result,
                       c.Vector({c.rows(), inner_rows, c.DimsOf(result, 1)}));
  return c.Return(results);
}

}  // namespace

void RegisterCalls(LiftingRegistry& registry) {
  registry.Add({"PartitionedCall", "StatefulPartitionedCall"}, ConvertCall,
               "the function is not recursive, compiled by XLA, or marked as "
               "implementing an interface");
  registry.Add(
      "MapDefun", ConvertMapDefun,
      "its results have a shape that is known to be the same in all rows");
}

}  // namespace hoist
