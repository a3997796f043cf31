// Reading and writing the `value` attr of Const nodes.

#ifndef HOIST_GRAPH_IR_CONSTANT_H_
#define HOIST_GRAPH_IR_CONSTANT_H_

#include <cstdint>
#include <optional>
#include <string>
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

// The value of a string tensor that has one element.
std::optional<std::string> SingleString(const AttrValue& tensor);

// The bytes of all elements of a float, double, int32, int64, uint8 or bool
// tensor, of which there must be a modest number.
std::optional<std::string> PackedElements(const AttrValue& tensor);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_CONSTANT_H_
