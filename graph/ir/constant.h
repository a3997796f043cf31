// Reading and writing the `value` attr of Const nodes.

#ifndef HOIST_GRAPH_IR_CONSTANT_H_
#define HOIST_GRAPH_IR_CONSTANT_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"
#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ir/tensor_type.h"

namespace hoist {

// A tensor of an integer or bool dtype.
AttrValue IntegerTensor(DType dtype, const Shape& shape,
                        absl::Span<const int64_t> elements);
// A scalar of a floating-point or complex dtype, other than the 16-bit ones.
AttrValue RealScalar(DType dtype, double value);
AttrValue StringScalar(std::string_view value);

TensorType TypeOfTensor(const AttrValue& tensor);

// The value of a float, double, int32 or int64 tensor that has one element.
std::optional<double> SingleNumber(const AttrValue& tensor);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_CONSTANT_H_
