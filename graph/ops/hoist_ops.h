// The ops of Hoist's own plug-in. docs/row_programs.md describes them.

#ifndef HOIST_GRAPH_OPS_HOIST_OPS_H_
#define HOIST_GRAPH_OPS_HOIST_OPS_H_

#include <optional>
#include <string_view>

#include "hoist/graph/ir/op_signature.h"

namespace hoist {

// The attr of a stateless random op whose seed is new in each row, and that may
// draw for a batch from the seed of its first row. Its value is a version.
inline constexpr char kAnyBits[] = "_hoist_any_bits";

// Runs a row program.
inline constexpr std::string_view kRowsOp = "HoistRows";
// The same, but gives up if a tile of rows takes longer than its last input
// allows. Its last output says whether it has finished.
inline constexpr std::string_view kTimedRowsOp = "HoistTimedRows";

std::optional<OpSignature> HoistOp(std::string_view name);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_HOIST_OPS_H_
