#include "hoist/vectorization/engine/common_shapes.h"

#include <optional>
#include <utility>

namespace hoist {

CommonShapes::CommonShapes(const SizeTable& sizes, const Graph& body,
                           const BatchRequest& request)
    : sizes_(sizes) {
  if (!request.map_shapes) return;
  for (int i = 0; i < body.results.size(); ++i) {
    const Shape& shape = body.results[i].shape();
    const Shape& declared = (*request.map_shapes)[i];
    if (!shape.has_rank())
      result_shapes_[shape.symbol()] =
          Merge(result_shapes_[shape.symbol()], declared);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const Dim size = shape.dim(axis);
      if (size.is_symbol())
        result_sizes_[size] = Merge(result_sizes_[size], declared.dim(axis));
    }
  }
}

std::optional<Shape> CommonShapes::ShapeOf(Value value) const {
  const Shape& shape = value.shape();
  if (!shape.has_rank()) {
    const auto declared = result_shapes_.find(shape.symbol());
    if (declared != result_shapes_.end()) return Merge(shape, declared->second);
    return sizes_.Has(shape) ? std::optional(shape) : std::nullopt;
  }
  Dims dims = shape.dims();
  for (Dim& size : dims) {
    if (const auto declared = result_sizes_.find(size);
        declared != result_sizes_.end()) {
      size = Merge(size, declared->second);
    } else if (!sizes_.Has(size)) {
      return std::nullopt;
    }
  }
  return Shape(std::move(dims));
}

bool CommonShapes::HasSize(Value value, int axis) const {
  const Dim size = value.shape().dim(axis);
  return sizes_.Has(size) || result_sizes_.contains(size) || ShapeOf(value);
}

}  // namespace hoist
