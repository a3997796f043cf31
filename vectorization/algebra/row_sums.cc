#include "hoist/vectorization/algebra/row_sums.h"

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/vectorization/algebra/products.h"

namespace hoist {
namespace {

using Stacks = absl::Span<const Value>;

RowSum SumOfProducts(const Product& product) {
  return {{product.left, product.right},
          [product](Builder& b, Stacks stacks) {
            const Value left = JoinRows(b, stacks[0]);
            const Value right = JoinRows(b, stacks[1]);
            return left.rank() == 1
                       ? b.Op("UnsortedSegmentSum", {right, left, product.m})
                       : b.Op("MatMul", {left, right}, {{"transpose_a", true}});
          },
          true};
}

// The op sums over its images anyway, and needs no patches for that.
RowSum SumOfFilterGradients(const Node& node, Value scaled,
                            const std::vector<int64_t>& filter) {
  AttrMap attrs = node.attrs;
  attrs.Erase("_output_shapes");
  return {{node.inputs[0], scaled},
          [attrs, filter](Builder& b, Stacks stacks) {
            return b.Op(
                "Conv2DBackpropFilter",
                {JoinRows(b, stacks[0]), filter, JoinRows(b, stacks[1])},
                attrs);
          },
          true};
}

RowSum SumOfSums(std::vector<RowSum> terms) {
  RowSum sum{.is_factored = true};
  for (const RowSum& term : terms)
    sum.items.insert(sum.items.end(), term.items.begin(), term.items.end());
  sum.total = [terms = std::move(terms)](Builder& b, Stacks stacks) {
    Operands totals;
    for (const RowSum& term : terms) {
      totals.emplace_back(term.total(b, stacks.first(term.items.size())));
      stacks.remove_prefix(term.items.size());
    }
    return b.Op("AddN", totals);
  };
  return sum;
}

RowSum InShape(RowSum sum, const std::vector<int64_t>& shape) {
  sum.total = [total = sum.total, shape](Builder& b, Stacks stacks) {
    return b.Reshape(total(b, stacks), shape);
  };
  return sum;
}

RowSum SumOfStack(Value x) {
  return {{x}, [](Builder& b, Stacks stacks) {
            return b.Op("Sum", {stacks[0], 0});
          }};
}

RowSum FindSum(Builder& b, Value x, bool is_built, bool splits) {
  if (!x.shape().IsFullyKnown()) return SumOfStack(x);
  const auto shape =
      KnownValues(x.shape().dims()).value_or(std::vector<int64_t>());
  std::vector<Scale> scales;
  const Node& node = *BeforeScales(x, scales).node();
  const std::optional<Product> product = Product::Of(b, x);
  if (product &&
      ((!is_built && node.Is("Conv2DBackpropFilter")) ||
       b.module().costs().ReturnsFactors(product->terms(), product->m,
                                         product->n, product->is_sparse()))) {
    const auto filter = KnownValues(node.types[0].shape.dims());
    return InShape(
        node.Is("Conv2DBackpropFilter") && filter
            ? SumOfFilterGradients(node, ApplyScales(b, node.inputs[2], scales),
                                   *filter)
            : SumOfProducts(*product),
        shape);
  }
  if (!splits || HasGradientOverride(node) ||
      (!node.Is("AddN") && !node.Is("AddV2")))
    return SumOfStack(x);
  // Such as the gradients of a table that is both looked up and multiplied.
  std::vector<RowSum> terms;
  for (const Value input : node.inputs) {
    if (!input.shape().SameAs(node.types[0].shape)) return SumOfStack(x);
    terms.push_back(FindSum(b, ApplyScales(b, input, scales), is_built, false));
    if (!terms.back().is_factored) return SumOfStack(x);
  }
  return InShape(SumOfSums(std::move(terms)), shape);
}

}  // namespace

RowSum SumOverRows(Builder& b, Value x, bool is_built) {
  return FindSum(b, x, is_built, /*splits=*/true);
}

Value JoinRows(Builder& b, Value stack) {
  return b.Reshape(stack, b.Vector({b.Mul(b.DimOf(stack, 0), b.DimOf(stack, 1)),
                                    b.DimsOf(stack, 2)}));
}

}  // namespace hoist
