// The rules of ops, a file for each family.

#ifndef HOIST_COMPILER_RULES_RULES_H_
#define HOIST_COMPILER_RULES_RULES_H_

#include <cstdint>

#include "hoist/compiler/code/arithmetic.h"
#include "hoist/compiler/lowering/step.h"

namespace hoist::compiler {

const Rules& BuiltinRules();

void AddControlFlowRules(Rules& rules);
void AddIndexingRules(Rules& rules);
void AddLayoutRules(Rules& rules);
void AddListRules(Rules& rules);
void AddPointwiseRules(Rules& rules);
void AddProductRules(Rules& rules);
void AddReductionRules(Rules& rules);
void AddSlicingRules(Rules& rules);
void AddSolverRules(Rules& rules);
void AddSourceRules(Rules& rules);

// The remainder that has the sign of `y`, which is not 0.
Array FloorMod(const Array& x, const Array& y);

// `x` at the int32 `indices` along `axis`, whose axes take its place.
Array TakeAlong(const Array& x, int axis, const Array& indices);

// Writes or adds `values` at `indices` along axis 0, in place if it can.
Array PutAt(Opcode opcode, Array x, const Array& indices, const Array& values,
            std::optional<Array> mask = std::nullopt);

// Gives a list or a stack without parts zeros for items of `item`.
void FillBlank(Step& s, Datum& list, const TensorType& item);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_RULES_RULES_H_
