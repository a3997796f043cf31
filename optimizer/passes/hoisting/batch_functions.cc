#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/optimizer/passes/hoisting/make_engine.h"
#include "hoist/optimizer/passes/hoisting/passes.h"
#include "hoist/vectorization/maps/map_body.h"

namespace hoist {
namespace {

// Says what a batched function was made from, so that it is made only once.
constexpr char kOrigin[] = "_hoist_batched_from";

absl::StatusOr<std::vector<Form>> ArgumentForms(
    const Graph& function, const std::vector<std::string>& uniform_args) {
  std::vector<Form> forms;
  forms.reserve(function.parameters.size());
  for (const Value parameter : function.parameters)
    forms.push_back(IsHandle(parameter.dtype()) ? Form::kUniform
                                                : Form::kBatched);
  for (const std::string& arg : uniform_args) {
    const auto named = std::ranges::find_if(
        function.parameters,
        [&](Value parameter) { return parameter.node()->name == arg; });
    size_t position = named - function.parameters.begin();
    if ((named == function.parameters.end() &&
         !absl::SimpleAtoi(arg, &position)) ||
        position >= forms.size())
      return absl::InvalidArgumentError(
          absl::StrCat("it has no argument '", arg, "'"));
    forms[position] = Form::kUniform;
  }
  if (std::ranges::count(forms, Form::kBatched) == 0)
    return absl::InvalidArgumentError("none of its arguments would have rows");
  return forms;
}

absl::Status AddBatched(PassContext& context, Engine& engine,
                        const BatchFunction& wanted) {
  Module& module = context.module;
  const Graph* function = module.FindFunction(wanted.name);
  if (function == nullptr || !module.Op(wanted.name).attrs.empty())
    return absl::NotFoundError(module.HasFunction(wanted.name)
                                   ? "its types depend on attrs"
                                   : "the library has no such function");
  BatchRequest request{.rows = module.NewSymbol(), .origin = LoopKind::kWhile};
  HOIST_ASSIGN_OR_RETURN(request.forms,
                         ArgumentForms(*function, wanted.uniform_args));
  Graph batched(wanted.name + "_batched");
  std::string origin = wanted.name + ":";
  for (const Form form : request.forms)
    origin += form == Form::kUniform ? 'u' : 'b';
  if (module.HasFunction(batched.name)) {
    const Graph* existing = module.FindFunction(batched.name);
    if (existing != nullptr &&
        existing->attrs.Get<std::string>(kOrigin) == origin)
      return absl::OkStatus();
    return absl::AlreadyExistsError(absl::StrCat(
        "the library has another function named '", batched.name, "'"));
  }
  batched.attrs.Set(kOrigin, origin);

  Builder b(module, batched);
  Values lengths;
  for (int i = 0; i < request.forms.size(); ++i) {
    TensorType& row =
        request.types.emplace_back(DeclaredType(function->parameters[i]));
    NameUnknowns(module, row);
    const Value parameter = batched.AddParameter(
        function->parameters[i].node()->name,
        HeldTypes(row, request.forms[i], module.NewSymbol())[0]);
    if (request.forms[i] == Form::kBatched)
      lengths.push_back(b.DimOf(parameter, 0));
  }
  std::vector<Shape>& shapes =
      request.map_shapes.emplace(function->results.size());
  const std::vector<TensorType> results =
      InferCall(module, {wanted.name}, request.types);
  for (int i = 0; i < results.size(); ++i)
    shapes[i] = WithoutSymbols(results[i]).shape;
  engine.LimitRows(request);
  HOIST_ASSIGN_OR_RETURN(const BatchedFunction* body,
                         engine.BatchFunction({wanted.name}, request));

  std::vector<Node*> controls;
  batched.results = RunMapBody(b, *body, CommonLength(b, lengths, controls),
                               batched.parameters, shapes, controls);
  HOIST_RETURN_IF_ERROR(b.status());
  for (Node* node : controls) batched.control_outputs.push_back({"", node});
  // Not every caller runs control outputs.
  for (Value& result : batched.results)
    result = AddIdentity(module, batched, "Identity", result, controls);
  FinishFunction(module, batched);
  AddToReport(*body, context.report.loops.emplace_back(
                         LoopReport{batched.name, "Function"}));
  module.MakeEntryPoint(AddFunction(module, std::move(batched)),
                        module.Op(wanted.name));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<bool> AddBatchedFunctions(PassContext& context) {
  Engine engine = MakeEngine(context);
  for (const BatchFunction& wanted : context.options.batch_functions) {
    if (const absl::Status status = AddBatched(context, engine, wanted);
        !status.ok())
      return absl::InvalidArgumentError(absl::StrCat(
          "cannot batch the function '", wanted.name, "': ", status.message()));
  }
  return true;
}

}  // namespace hoist
