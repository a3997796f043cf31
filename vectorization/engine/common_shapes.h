#ifndef HOIST_VECTORIZATION_ENGINE_COMMON_SHAPES_H_
#define HOIST_VECTORIZATION_ENGINE_COMMON_SHAPES_H_

#include <optional>

#include "absl/container/flat_hash_map.h"
#include "hoist/vectorization/conversion/batched_function.h"
#include "hoist/vectorization/values/size_table.h"

namespace hoist {

// Which sizes in a body are the same in all rows: those in `sizes`, as that
// grows, and those of a map's results, since it fails unless they are.
class CommonShapes {
 public:
  CommonShapes(const SizeTable& sizes, const Graph& body,
               const BatchRequest& request);

  // Null unless all of its sizes are.
  std::optional<Shape> ShapeOf(Value value) const;
  bool HasSize(Value value, int axis) const;

 private:
  const SizeTable& sizes_;
  // The symbols in the shapes of the results, with what the map declares.
  absl::flat_hash_map<Dim, Dim> result_sizes_;
  absl::flat_hash_map<Dim, Shape> result_shapes_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ENGINE_COMMON_SHAPES_H_
