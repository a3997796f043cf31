// Work on rows of their own sizes that lies next to a loop which has to stay.

#ifndef HOIST_VECTORIZATION_SCHEDULE_LEFTOVERS_H_
#define HOIST_VECTORIZATION_SCHEDULE_LEFTOVERS_H_

#include <vector>

#include "absl/functional/function_ref.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/schedule/regions.h"

namespace hoist {

// The nodes of a looped region that had better join the loop, since handing
// their values across its edge costs more than hoisting them saves.
std::vector<const Node*> NotWorthCrossing(
    Module& module, const Trial& trial, const Region& region,
    absl::FunctionRef<bool(const Amount&)> is_bulky);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_LEFTOVERS_H_
