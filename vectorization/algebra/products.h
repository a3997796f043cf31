// The gradient of a layer's weights is a sum of outer products of its inputs
// and the gradients of its outputs. Those are far smaller than it is.

#ifndef HOIST_VECTORIZATION_ALGEBRA_PRODUCTS_H_
#define HOIST_VECTORIZATION_ALGEBRA_PRODUCTS_H_

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/rewrite/builder.h"

namespace hoist {

// An op that scales all elements alike: Mul or RealDiv, and a scalar.
struct Scale {
  std::string_view op;
  Value factor;
};

// What `x` has the elements of, in order and but for `scales`, which this adds
// to.
Value BeforeScales(Value x, std::vector<Scale>& scales);
Value ApplyScales(Builder& b, Value x, const std::vector<Scale>& scales);

// What `x` is the square of, or null.
Value RootOfSquare(Value x);

// A tensor whose elements are, in order, those of the [m, n] matrix
// transpose(left) * right.
struct Product {
  // Emits the factors of `x`, if it has any.
  static std::optional<Product> Of(Builder& b, Value x);

  Dim terms() const { return right.shape().dim(0); }
  // Whether `left` only has the index of the one in each of its rows.
  bool is_sparse() const { return left.rank() == 1; }

  // As [terms, m] or [terms], and as [terms, n].
  Value left;
  Value right;
  int64_t m;
  int64_t n;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_ALGEBRA_PRODUCTS_H_
