#include "hoist/converters/control_flow/families.h"
#include "hoist/vectorization/conversion_state.h"

namespace hoist {
namespace {

// Each output is its input, in whatever form that has.
absl::Status ConvertIdentity(Conversion& c) {
  return ReturnLifted(c, c.state().inputs);
}

}  // namespace

void RegisterIdentities(ConverterRegistry& registry) {
  registry.Add({"Identity", "IdentityN", "_EagerConst"}, ConvertIdentity);
}

}  // namespace hoist
