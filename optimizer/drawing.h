#ifndef HOIST_OPTIMIZER_DRAWING_H_
#define HOIST_OPTIMIZER_DRAWING_H_

#include <string>

#include "absl/container/flat_hash_set.h"
#include "hoist/graph/module.h"
#include "hoist/vectorization/report.h"

namespace hoist {

// The module for Graphviz, with a cluster for each function. Hoisted nodes are
// green, those that still run row by row orange, and constants left out.
std::string Draw(Module& module, const Report& report,
                 const absl::flat_hash_set<std::string>& leftover_bodies);

}  // namespace hoist

#endif  // HOIST_OPTIMIZER_DRAWING_H_
