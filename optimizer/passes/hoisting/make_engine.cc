#include "hoist/optimizer/passes/hoisting/make_engine.h"

#include <functional>
#include <utility>
#include <vector>

#include "hoist/compiler/compile.h"
#include "hoist/converters/builtin.h"
#include "hoist/optimizer/passes/cleanup/anticipate.h"

namespace hoist {
namespace {

absl::Status ConvertRegion(const compiler::Region& region, Lifting& c) {
  std::vector<Value> inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (c.input(i).is_irregular()) return c.Decline("its rows differ in size");
    inputs.push_back(region.varies[i] ? c.Batched(i) : c.Uniform(i));
  }
  c.risks() = {.with_idle_rows = true, .with_only_idle_rows = true};
  return c.Return(region.Emit(c, inputs));
}

Directions CompileBody(Module& module, Graph& body,
                       const BatchRequest& request) {
  compiler::Compiled compiled =
      compiler::Compile(module, body, request.Varies(), request.rows);
  Directions directions{.not_compiled = std::move(compiled.reasons)};
  for (const auto& [call, region] : compiled.regions)
    directions.parts[call] = {std::bind_front(ConvertRegion, region),
                              region.function};
  return directions;
}

}  // namespace

Engine MakeEngine(const PassContext& context) {
  const OptimizeOptions& options = context.options;
  EngineOptions chosen{&options.custom_converters, options.batch_seeded_random,
                       options.leftover_map_defun, options.max_batch,
                       options.memory_budget};
  chosen.anticipate = std::bind_front(AnticipateCleanUps, std::cref(context));
  if (context.module.target().has_row_programs)
    chosen.compile = std::bind_front(CompileBody, std::ref(context.module));
  return {context.module, context.sources, BuiltinConverters(), chosen};
}

}  // namespace hoist
