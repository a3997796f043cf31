#ifndef HOIST_GRAPH_IR_TENSOR_TYPE_H_
#define HOIST_GRAPH_IR_TENSOR_TYPE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "hoist/graph/ir/dtype.h"
#include "hoist/graph/ir/shape.h"

namespace hoist {

struct HandleType;

// What is known of a tensor before the graph runs.
struct TensorType {
  // The elements in row-major order, if all are known. Only small int32, int64
  // and bool tensors ever have them.
  std::optional<std::vector<int64_t>> Ints() const;
  // The one element of such a tensor.
  std::optional<int64_t> Int() const;

  DType dtype = DType::kUnknown;
  Shape shape;
  // The elements as far as they are known, or null.
  std::shared_ptr<const Dims> elements;
  // What a resource or variant stands for, or null.
  std::shared_ptr<const HandleType> handle;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_TENSOR_TYPE_H_
