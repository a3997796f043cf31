// Prints the table of op traits as JSON, for traits_test.py.

#include <iostream>
#include <optional>
#include <string>

#include "absl/strings/str_format.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

const char* Name(auto trait, std::initializer_list<const char*> names) {
  return names.begin()[static_cast<int>(trait)];
}

const char* Name(const std::optional<Effects>& effects) {
  if (!effects) return "unknown";
  if (effects->overwrites) return "overwrites";
  if (effects->draws) return "draws";
  if (effects->checks) return "checks";
  return effects->reads ? "reads" : "pure";
}

std::string Row(const OpTraits& op) {
  return absl::StrFormat(
      R"({"name": "%s", "layout": "%s", "calls": %d, "failure": "%s", )"
      R"("smoothness": "%s", "effects": "%s", "max_rank": %d, )"
      R"("max_gradient_rank": %d, "max_broadcast_axes": %d, )"
      R"("index_vectors": %d, "composes": "%s", "keeps_order": %d, )"
      R"("fills": %d, "on_last_axis": %d})",
      op.name,
      Name(op.layout, {"unknown", "unary", "broadcasting", "same_shape",
                       "like_input", "reduction", "from_shape", "scalar"}),
      op.kind != NodeKind::kPlain,
      Name(op.failure, {"may", "never", "divisors", "indices", "shape"}),
      Name(op.smoothness, {"linear", "tame", "wild"}), Name(op.effects),
      op.max_input_rank.value_or(0), op.max_gradient_rank.value_or(0),
      op.max_broadcast_axes, op.index_vectors.value_or(-1),
      op.Has(OpRole::kComposes)            ? "all"
      : op.Has(OpRole::kComposesAboveHalf) ? "above_half"
                                           : "none",
      op.Has(OpRole::kKeepsOrder), op.Has(OpRole::kFills),
      op.Has(OpRole::kOnLastAxis));
}

}  // namespace
}  // namespace hoist

int main() {
  for (const hoist::OpTraits& op : hoist::OpTable())
    std::cout << hoist::Row(op) << "\n";
}
