#include "hoist/vectorization/values/form.h"

#include "hoist/graph/ir/type_lattice.h"

namespace hoist {

const TensorType& ContentOf(const TensorType& type) {
  const TensorType* content = &type;
  while (const HandleType* optional = OptionalOf(*content))
    content = &optional->item;
  return *content;
}

}  // namespace hoist
