#include "hoist/converters/builtin.h"

#include "hoist/converters/array/families.h"
#include "hoist/converters/control_flow/families.h"
#include "hoist/converters/image/families.h"
#include "hoist/converters/linalg/families.h"
#include "hoist/converters/math/families.h"
#include "hoist/converters/nn/families.h"
#include "hoist/converters/packed/families.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/random/families.h"
#include "hoist/converters/segments/families.h"
#include "hoist/converters/sparse/families.h"
#include "hoist/converters/strings/families.h"

namespace hoist {

const Converters& BuiltinConverters() {
  static const auto* const kConverters = [] {
    auto* converters = new Converters;
    RegisterArrayConverters(converters->tensors);
    RegisterMathConverters(converters->tensors);
    RegisterNnConverters(converters->tensors);
    RegisterImageConverters(converters->tensors);
    RegisterLinalgConverters(converters->tensors);
    RegisterRandomConverters(converters->tensors);
    RegisterSegmentConverters(converters->tensors);
    RegisterStringConverters(converters->tensors);
    RegisterControlFlowConverters(*converters);
    RegisterPaddedConverters(*converters);
    RegisterPackedConverters(*converters);
    RegisterSparseConverters(*converters);
    return converters;
  }();
  return *kConverters;
}

}  // namespace hoist
