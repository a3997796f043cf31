#include "hoist/converters/builtin.h"

#include "hoist/converters/array/families.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/converters/math/families.h"
#include "hoist/converters/nn/families.h"

namespace hoist {

const Converters& BuiltinConverters() {
  static const auto* const kConverters = [] {
    auto* converters = new Converters;
    RegisterArrayConverters(converters->tensors);
    RegisterMathConverters(converters->tensors);
    RegisterNnConverters(converters->tensors);
    RegisterControlFlowConverters(*converters);
    return converters;
  }();
  return *kConverters;
}

}  // namespace hoist
