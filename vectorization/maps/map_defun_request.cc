#include "hoist/vectorization/maps/map_defun_request.h"

#include <vector>

namespace hoist {

int SlicedInputs(const Node& node) {
  return node.op->Count(node.op->inputs[0], node.attrs);
}

absl::StatusOr<BatchRequest> MapDefunRequest(const Node& node) {
  BatchRequest request{.map_shapes =
                           node.Attr<std::vector<Shape>>("output_shapes")};
  const int sliced = SlicedInputs(node);
  if (sliced == 0 || node.num_outputs() == 0)
    return absl::InvalidArgumentError("it has no arguments or no outputs");
  for (int i = 0; i < node.num_inputs(); ++i) {
    const TensorType& type = node.inputs[i].type();
    if (i >= sliced) {
      request.types.push_back(type);
      request.forms.push_back(Form::kUniform);
      continue;
    }
    if (type.shape.rank() == 0 ||
        !Shape::Vector(request.rows)
             .IsCompatibleWith(Shape::Vector(type.shape.dim(0)))) {
      return absl::InvalidArgumentError(
          "its arguments do not have one leading dimension");
    }
    request.rows = Merge(request.rows, type.shape.dim(0));
    request.types.push_back({type.dtype, type.shape.Row()});
    request.forms.push_back(IsHandle(type.dtype) ? Form::kHandles
                                                 : Form::kBatched);
  }
  if (request.rows == 0) return absl::UnimplementedError("it never has a row");
  return request;
}

}  // namespace hoist
