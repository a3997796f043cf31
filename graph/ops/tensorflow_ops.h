#ifndef HOIST_GRAPH_OPS_TENSORFLOW_OPS_H_
#define HOIST_GRAPH_OPS_TENSORFLOW_OPS_H_

#include <optional>
#include <string_view>

#include "hoist/graph/ir/op_signature.h"

namespace hoist {

// The signature of one of TensorFlow's own ops, if it has one of that name.
std::optional<OpSignature> TensorFlowOp(std::string_view name);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_TENSORFLOW_OPS_H_
