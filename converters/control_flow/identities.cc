#include "hoist/converters/control_flow/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// Each output is its input, in whatever form that has.
absl::Status ConvertIdentity(Lifting& c) {
  if (const auto gradient = CustomGradient::Of(c.node()))
    return ConvertCustomGradient(c, *gradient);
  return c.ReturnLifted({c.inputs().begin(), c.inputs().end()});
}

}  // namespace

void RegisterIdentities(LiftingRegistry& registry) {
  registry.Add({"Identity", "IdentityN", "_EagerConst"}, ConvertIdentity);
}

}  // namespace hoist
