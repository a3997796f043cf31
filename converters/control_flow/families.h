#ifndef HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_

#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

// These take tensors, lists and optionals alike.
void RegisterBranches(LiftingRegistry& registry);
void RegisterCalls(LiftingRegistry& registry);
void RegisterIdentities(LiftingRegistry& registry);
void RegisterLists(LiftingRegistry& registry);
void RegisterLoops(LiftingRegistry& registry);
void RegisterOptionals(LiftingRegistry& registry);

// For an IdentityN that has `gradient`.
absl::Status ConvertCustomGradient(Lifting& c, CustomGradient gradient);

void RegisterEffects(LiftingRegistry& tensors);
void RegisterVariantArithmetic(LiftingRegistry& variants);

inline void RegisterControlFlowConverters(Converters& converters) {
  for (LiftingRegistry* registry :
       {&converters.tensors, &converters.variants}) {
    RegisterBranches(*registry);
    RegisterCalls(*registry);
    RegisterIdentities(*registry);
    RegisterLists(*registry);
    RegisterLoops(*registry);
    RegisterOptionals(*registry);
  }
  RegisterEffects(converters.tensors);
  RegisterVariantArithmetic(converters.variants);
  RegisterIdentities(converters.padded);
  RegisterIdentities(converters.packed);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
