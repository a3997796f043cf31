#ifndef HOIST_OPTIMIZER_REPORTING_DRAWING_H_
#define HOIST_OPTIMIZER_REPORTING_DRAWING_H_

#include <string>

#include "hoist/graph/module/module.h"
#include "hoist/vectorization/reasons/report.h"

namespace hoist {

// The module for Graphviz, with a cluster for each function. Hoisted nodes are
// green, those that still run row by row orange, and constants left out.
std::string Draw(Module& module, const Report& report);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_REPORTING_DRAWING_H_
