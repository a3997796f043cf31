#ifndef HOIST_CONVERTERS_SPARSE_FAMILIES_H_
#define HOIST_CONVERTERS_SPARSE_FAMILIES_H_

#include "hoist/vectorization/conversion/converters.h"

namespace hoist {

void RegisterSparseArithmetic(Converters& converters);
void RegisterSparseLayout(Converters& converters);
void RegisterSparseSets(Converters& converters);

inline void RegisterSparseConverters(Converters& converters) {
  RegisterSparseArithmetic(converters);
  RegisterSparseLayout(converters);
  RegisterSparseSets(converters);
}

}  // namespace hoist

#endif  // HOIST_CONVERTERS_SPARSE_FAMILIES_H_
