// Following a carry through the branches and selects of a loop's body.

#ifndef HOIST_VECTORIZATION_LOOPS_ACCUMULATION_H_
#define HOIST_VECTORIZATION_LOOPS_ACCUMULATION_H_

#include <string_view>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist {

// What stands for a reduction where items are appended along axis 0.
inline constexpr std::string_view kAppending = "ConcatV2";

// The reduction that does for many operands what `node` does for its own, or
// nothing.
std::string_view ReductionFor(const Node& node);

// The reduction by which the next value of `carry` is the last one combined
// with other values, or with none, as conditions decide. Nothing if the carry
// has any other use.
std::string_view AccumulationOf(Module& module, const Graph& body, int carry);

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LOOPS_ACCUMULATION_H_
