#include "hoist/optimizer/passes/hoisting/make_engine.h"

#include "hoist/converters/builtin.h"

namespace hoist {

Engine MakeEngine(const PassContext& context) {
  const OptimizeOptions& options = context.options;
  return {context.module,
          context.sources,
          BuiltinConverters(),
          {&options.custom_converters, options.batch_seeded_random,
           options.leftover_map_defun, options.max_batch}};
}

}  // namespace hoist
