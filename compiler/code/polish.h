#ifndef HOIST_COMPILER_CODE_POLISH_H_
#define HOIST_COMPILER_CODE_POLISH_H_

#include "hoist/kernels/rows/format/program.h"

namespace hoist::compiler {

// Removes what is not needed, and fuses neighbours that pass on a value which
// nothing else reads. Only a product that is fused into its sum rounds
// differently.
void Polish(rows::Program& program);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_CODE_POLISH_H_
