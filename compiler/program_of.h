// The row program of a whole function.

#ifndef HOIST_COMPILER_PROGRAM_OF_H_
#define HOIST_COMPILER_PROGRAM_OF_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/module/module.h"

namespace hoist::compiler {

// Encoded. It fails, with the reason, if the function does not compile or would
// be faster as batched ops. Its parameters and results are tensors of static
// shapes; `varies` says of each parameter whether it has rows.
absl::StatusOr<std::string> ProgramOf(Module& module, const Graph& function,
                                      const std::vector<bool>& varies,
                                      Dim rows);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_PROGRAM_OF_H_
