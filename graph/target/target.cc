#include "hoist/graph/target/target.h"

#include "absl/strings/str_cat.h"
#include "hoist/graph/target/kernel_limits.h"

namespace hoist {

const Target& Target::Stock() {
  static constexpr Target kStock{.check_legal = CheckKernelLimits};
  return kStock;
}

const Target& Target::WithPlugin() {
  static constexpr Target kWithPlugin{.check_legal = CheckKernelLimits,
                                      .has_row_programs = true};
  return kWithPlugin;
}

absl::StatusOr<const Target*> Target::Named(std::string_view name) {
  if (name == "tensorflow") return &Stock();
  if (name == "hoist") return &WithPlugin();
  return absl::InvalidArgumentError(
      absl::StrCat("the target is tensorflow or hoist, not '", name, "'"));
}

}  // namespace hoist
