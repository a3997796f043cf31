#ifndef HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_

#include "hoist/vectorization/converters.h"

namespace hoist {

// These take tensors, lists and optionals alike.
void RegisterBranches(ConverterRegistry& registry);
void RegisterCalls(ConverterRegistry& registry);
void RegisterIdentities(ConverterRegistry& registry);
void RegisterLists(ConverterRegistry& registry);
void RegisterLoops(ConverterRegistry& registry);
void RegisterOptionals(ConverterRegistry& registry);

void RegisterEffects(ConverterRegistry& tensors);
void RegisterVariantArithmetic(ConverterRegistry& variants);

inline void RegisterControlFlowConverters(Converters& converters) {
  for (ConverterRegistry* registry :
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
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_FAMILIES_H_
