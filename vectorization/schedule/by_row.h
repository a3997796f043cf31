// Running a region in a loop after all.

#ifndef HOIST_VECTORIZATION_SCHEDULE_BY_ROW_H_
#define HOIST_VECTORIZATION_SCHEDULE_BY_ROW_H_

#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/vectorization/conversion/batched_function.h"

namespace hoist {

// Gives what `version` gives for `arguments`, by running `function` for each
// row. That is its source as the user wrote it.
Values RunByRow(Builder& b, const Graph& function,
                const BatchedFunction& version, const Values& arguments);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_SCHEDULE_BY_ROW_H_
