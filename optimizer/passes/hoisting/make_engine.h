#ifndef HOIST_OPTIMIZER_PASSES_HOISTING_MAKE_ENGINE_H_
#define HOIST_OPTIMIZER_PASSES_HOISTING_MAKE_ENGINE_H_

#include "hoist/optimizer/passes/pass.h"
#include "hoist/vectorization/engine/engine.h"

namespace hoist {

// With the built-in converters, and the options of the run.
Engine MakeEngine(const PassContext& context);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_PASSES_HOISTING_MAKE_ENGINE_H_
