#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

void MatMul(ShapeContext& c) {
  c.Set(Dims{c.In(0).dim(c.Attr<bool>("transpose_a") ? 1 : 0),
             c.In(1).dim(c.Attr<bool>("transpose_b") ? 0 : 1)});
}

void BatchMatMul(ShapeContext& c) {
  const Shape& x = c.In(0);
  const Shape& y = c.In(1);
  if (x.rank() < 2 || y.rank() < 2) return;
  const Shape batch = Broadcast(Shape(Subrange(x.dims(), 0, -2)),
                                Shape(Subrange(y.dims(), 0, -2)));
  c.Set(Concatenate({batch.dims(),
                     {x.dim(c.Attr<bool>("adj_x") ? -1 : -2),
                      y.dim(c.Attr<bool>("adj_y") ? -2 : -1)}}));
}

}  // namespace

void AddMatMulRules(ShapeRules& rules) {
  rules.Add("MatMul", MatMul);
  rules.Add({"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"}, BatchMatMul);
}

}  // namespace hoist
