#include "hoist/graph/ops/hoist_ops.h"

#include <optional>
#include <string>
#include <string_view>

namespace hoist {

std::optional<OpSignature> HoistOp(std::string_view name) {
  if (name != kRowsOp && name != kTimedRowsOp) return std::nullopt;
  OpSignature op{.name = std::string(name),
                 .inputs = {{.name = "inputs", .type_list_attr = "Tin"}},
                 .outputs = {{.name = "outputs", .type_list_attr = "Tout"}},
                 .attrs = {{"program", "string"},
                           {"Tin", "list(type)"},
                           {"Tout", "list(type)"}},
                 .is_known = true};
  if (name == kTimedRowsOp) {
    op.inputs.push_back({"seconds", DType::kFloat});
    op.outputs.push_back({"finished", DType::kBool});
  }
  return op;
}

}  // namespace hoist
