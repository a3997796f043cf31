// The norm of a sum of outer products, from the dot products of their factors.

#include <cstdint>
#include <optional>
#include <vector>

#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/vectorization/algebra/identities.h"
#include "hoist/vectorization/algebra/products.h"

namespace hoist {
namespace {

// What the node sums all squares of, or null.
Value SquaredBy(const Node& node) {
  if (node.types[0].shape.NumElements() != 1) return {};
  if (node.Is("L2Loss") || node.Is("EuclideanNorm")) return node.inputs[0];
  return node.Is("Sum") ? RootOfSquare(node.inputs[0]) : Value();
}

// In double precision, as the squares of a factor may not fit where those of
// the product do, and terms may cancel.
Value DotProducts(Builder& b, Value rows) {
  const Value x = b.Cast(rows, DType::kDouble);
  return rows.shape().dim(0) == 1
             ? b.Op("Sum", {b.Op("Square", {x}), 1})
             : b.Op("MatMul", {x, x}, {{"transpose_b", true}});
}

Value SumOfSquares(Builder& b, const Product& product) {
  const Value of_right = DotProducts(b, product.right);
  Value pairs;
  if (product.is_sparse()) {
    // A negative index adds to no line.
    const Value lines = b.ExpandDims(product.left, 1);
    pairs = b.Select(b.Op("LogicalAnd", {b.Op("Equal", {lines, product.left}),
                                         b.Op("GreaterEqual", {lines, 0})}),
                     of_right, 0);
  } else {
    pairs = b.Mul(DotProducts(b, product.left), of_right);
  }
  const Value sum = b.Op("Sum", {b.Reshape(pairs, {-1}), 0});
  return product.terms() == 1 ? sum : b.Op("Maximum", {sum, 0});
}

}  // namespace

Value NormOfProduct(Builder& b, const RowFacts&, const Node& node) {
  const Value x = SquaredBy(node);
  const std::optional<Product> product = x ? Product::Of(b, x) : std::nullopt;
  if (!product || x.dtype() != DType::kFloat ||
      !b.module().costs().FactorsNorm(product->terms(), product->m, product->n,
                                      product->is_sparse()))
    return {};
  Value norm = SumOfSquares(b, *product);
  if (node.Is("L2Loss")) norm = b.Mul(norm, 0.5);
  if (node.Is("EuclideanNorm")) norm = b.Op("Sqrt", {norm});
  return ReshapeTo(b, b.Cast(norm, x.dtype()), node.types[0].shape);
}

}  // namespace hoist
