#include "hoist/optimizer/passes/hoisting/make_engine.h"

#include <functional>
#include <utility>
#include <vector>

#include "hoist/compiler/compile.h"
#include "hoist/converters/builtin.h"

namespace hoist {
namespace {

absl::Status ConvertRegion(const compiler::Region& region, Lifting& c) {
  std::vector<Value> inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.IsPadded(i)) return c.Decline("its rows differ in size");
    inputs.push_back(region.varies[i] ? c.Batched(i) : c.Uniform(i));
  }
  c.risks() = {.with_idle_rows = true, .with_only_idle_rows = true};
  return c.Return(region.Emit(c, inputs));
}

CompiledParts CompileBody(Module& module, Graph& body,
                          const BatchRequest& request) {
  std::vector<bool> varies;
  varies.reserve(request.forms.size());
  for (const Form form : request.forms)
    varies.push_back(form != Form::kUniform);
  compiler::Compiled compiled =
      compiler::Compile(module, body, varies, request.rows);
  CompiledParts parts{.reasons = std::move(compiled.reasons)};
  for (const auto& [call, region] : compiled.regions)
    parts.calls[call] = {region.function,
                         std::bind_front(ConvertRegion, region)};
  return parts;
}

}  // namespace

Engine MakeEngine(const PassContext& context) {
  const OptimizeOptions& options = context.options;
  EngineOptions chosen{&options.custom_converters, options.batch_seeded_random,
                       options.leftover_map_defun, options.max_batch};
  if (context.module.target().has_row_programs)
    chosen.compile = std::bind_front(CompileBody, std::ref(context.module));
  return {context.module, context.sources, BuiltinConverters(), chosen};
}

}  // namespace hoist
