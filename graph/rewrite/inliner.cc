#include "hoist/graph/rewrite/inliner.h"

#include <utility>
#include <vector>

#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/constant.h"

namespace hoist {

Value KnownConstant(Builder& b, const TensorType& type) {
  return b.Op(
      "Const", {},
      {{"dtype", type.dtype},
       {"value", IntegerTensor(type.dtype, type.shape,
                               type.Ints().value_or(std::vector<int64_t>()))}});
}

Inlined Inline(Builder& b, const Graph& function,
               absl::Span<const Value> arguments) {
  if (b.status().ok()) {
    absl::StatusOr<Inlined> inlined =
        CopyBody(b.module(), b.graph(), function, arguments, b.scope());
    if (inlined.ok()) return *std::move(inlined);
    b.Fail(inlined.status());
  }
  return {std::vector<Value>(function.results.size())};
}

void MarkControlOutputs(Module& module, Graph& function) {
  std::vector<bool> is_output(function.size());
  for (const ControlOutput& output : function.control_outputs)
    is_output[output.node->id] = true;
  function.control_outputs.clear();
  for (Node* node : function.nodes()) {
    if ((is_output[node->id] && !node->is_parameter()) ||
        EffectsOf(module, *node).must_run()) {
      function.control_outputs.push_back({"", node});
    }
  }
}

void FinishFunction(Module& module, Graph& function) {
  MarkControlOutputs(module, function);
  function.Prune();
}

FunctionRef AddFunction(Module& module, Graph function) {
  const Effects effects = EffectsOf(module, function);
  return module.Define(std::move(function), effects);
}

}  // namespace hoist
