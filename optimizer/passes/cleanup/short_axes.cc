#include "hoist/optimizer/passes/cleanup/short_axes.h"

#include <cstdint>
#include <optional>

#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/graph/rewrite/rewriter.h"

namespace hoist {
namespace {

// The axes of a tensor from some axis on, as [runs, cells in a run, cell].
struct Runs {
  static std::optional<Runs> Of(const Builder& b, const TensorType& type,
                                int first) {
    const Dims& dims = type.shape.dims();
    if (first + 2 > type.shape.rank() ||
        (type.dtype != DType::kFloat && type.dtype != DType::kDouble))
      return std::nullopt;
    const int64_t cell = dims.back().value();
    const int64_t cells =
        Shape(Dims(dims.begin() + first, dims.end() - 1)).NumElements().value();
    const int64_t length = b.module().costs().CellsInRun(cells, cell);
    if (length == 1) return std::nullopt;
    return Runs{cells / length, length, cell};
  }

  Value Join(Builder& b, Value x) const {
    return b.Reshape(x, {-1, count, length * cell});
  }

  int64_t count;
  int64_t length;
  int64_t cell;
};

}  // namespace

Value WidenBroadcast(Builder& b, const Node& node) {
  if (TraitsOf(node).layout != Layout::kBroadcasting || node.num_inputs() != 2)
    return {};
  const Shape& shape = node.types[0].shape;
  const int side = node.inputs[0].shape().SameAs(shape) ? 0 : 1;
  const Value whole = node.inputs[side];
  const Value repeated = node.inputs[1 - side];
  const Shape& own = repeated.shape();
  if (!whole.shape().SameAs(shape) || own.rank() < 1 ||
      !own.dim(-1).SameAs(shape.dim(-1)))
    return {};
  // It has the leading axes of the result, or else one cell for all.
  int leading = 0;
  while (own.rank() == shape.rank() && leading + 1 < own.rank() &&
         own.dim(leading).SameAs(shape.dim(leading)))
    ++leading;
  for (int axis = leading; axis + 1 < own.rank(); ++axis) {
    if (own.dim(axis) != 1) return {};
  }
  const std::optional<Runs> runs =
      Runs::Of(b, whole.type(), std::max(leading, 1));
  if (!runs) return {};
  Operands inputs(2, runs->Join(b, whole));
  inputs[1 - side] = b.Op(
      "Tile", {b.Reshape(repeated, {-1, 1, runs->cell}), {1, 1, runs->length}});
  return ReshapeTo(b, OpLike(b, node, inputs), shape);
}

Value WidenSum(Builder& b, const Node& node) {
  const Value x = node.inputs[0];
  const auto axes = ReducedAxes(node);
  if (!axes || axes->empty() || axes->back() != x.rank() - 2 ||
      axes->back() - axes->front() + 1 != std::ssize(*axes))
    return {};
  const std::optional<Runs> runs =
      Runs::Of(b, x.type(), static_cast<int>(axes->front()));
  if (!runs) return {};
  const Value run = b.Op(node.op->name, {runs->Join(b, x), 1});
  const Value cells = b.Reshape(run, {-1, runs->length, runs->cell});
  return ReshapeTo(b, b.Op(node.op->name, {cells, 1}), node.types[0].shape);
}

}  // namespace hoist
