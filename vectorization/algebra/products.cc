#include "hoist/vectorization/algebra/products.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/einsum.h"
#include "hoist/graph/ops/strided_slice.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"

namespace hoist {
namespace {

// Sums of products are followed this deep.
constexpr int kMaxSumDepth = 3;

// The factor's axes are named by `letters`. Returns it as a matrix whose rows
// are indexed by `summed` and whose columns by `kept`.
Value AsMatrix(Builder& b, Value x, std::string_view letters,
               const std::string& summed, const std::string& kept) {
  std::vector<int64_t> order;
  Dim rows = 1;
  Dim columns = 1;
  for (const char letter : summed + kept) {
    order.push_back(static_cast<int64_t>(letters.find(letter)));
    Dim& size = order.size() <= summed.size() ? rows : columns;
    size = size * x.shape().dim(order.back());
  }
  if (columns.value() <= 0) return {};
  return b.Reshape(b.Transpose(x, order), {rows.value(), columns.value()});
}

// As an Einsum of `x` and `y` whose result has the letters of one and then
// those of the other.
std::optional<Product> OfContraction(Builder& b, Value x, std::string_view of_x,
                                     Value y, std::string_view of_y,
                                     std::string_view of_result) {
  if (x.rank() != of_x.size() || y.rank() != of_y.size()) return std::nullopt;
  std::string summed;
  std::string from_x;
  std::string from_y;
  for (const char letter : of_result)
    (of_x.find(letter) != std::string::npos ? from_x : from_y) += letter;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const size_t other = of_y.find(of_x[axis]);
    if (other == std::string::npos) continue;
    if (!x.shape().dim(axis).SameAs(y.shape().dim(static_cast<int>(other))))
      return std::nullopt;
    summed += of_x[axis];
  }
  std::string all = summed + from_x + from_y;
  std::ranges::sort(all);
  if (std::ranges::adjacent_find(all) != all.end() ||
      !std::ranges::is_permutation(summed + from_x, of_x) ||
      !std::ranges::is_permutation(summed + from_y, of_y))
    return std::nullopt;
  Value left = AsMatrix(b, x, of_x, summed, from_x);
  Value right = AsMatrix(b, y, of_y, summed, from_y);
  if (of_result == from_y + from_x) {
    std::swap(left, right);
  } else if (of_result != from_x + from_y) {
    return std::nullopt;
  }
  if (!left || !right) return std::nullopt;
  return Product{left, right, left.shape().dim(1).value(),
                 right.shape().dim(1).value()};
}

// A matrix product, of which any leading axes are summed.
std::optional<Product> OfMatrices(Builder& b, const Node& node) {
  constexpr std::string_view kLeading = "abcdef";
  const bool is_plain = node.Is("MatMul");
  const int leading = node.inputs[0].rank() - 2;
  if (leading < 0 || leading > kLeading.size()) return std::nullopt;
  const auto letters = [&](std::string_view last) {
    return absl::StrCat(kLeading.substr(0, leading), last);
  };
  const bool turns_x = node.Attr<bool>(is_plain ? "transpose_a" : "adj_x");
  const bool turns_y = node.Attr<bool>(is_plain ? "transpose_b" : "adj_y");
  return OfContraction(b, node.inputs[0], letters(turns_x ? "km" : "mk"),
                       node.inputs[1], letters(turns_y ? "nk" : "kn"), "mn");
}

// Whether the node is a batch of matrix products that has one, or their sum.
const Node* SummedMatrices(const Node& node) {
  const Node& product =
      node.Is("Sum") ? *SkipIdentities(node.inputs[0]).node() : node;
  if ((!product.Is("BatchMatMulV2") && !product.Is("MatMul")) ||
      HasGradientOverride(product))
    return nullptr;
  const Shape& shape = product.types[0].shape;
  const auto axes = node.Is("Sum") ? ReducedAxes(node) : std::vector<int64_t>();
  if (!axes || (!axes->empty() && axes->back() >= shape.rank() - 2))
    return nullptr;
  for (int axis = 0; axis < shape.rank() - 2; ++axis) {
    if (shape.dim(axis) != 1 && std::ranges::count(*axes, axis) == 0)
      return nullptr;
  }
  return &product;
}

std::optional<Product> OfEinsum(Builder& b, const Node& node) {
  const std::optional<Equation> equation = Equation::Of(node);
  if (node.num_inputs() != 2 || !equation) return std::nullopt;
  return OfContraction(b, node.inputs[0], equation->inputs[0], node.inputs[1],
                       equation->inputs[1], equation->result);
}

// A column times a row.
std::optional<Product> OfBroadcast(Builder& b, const Node& node) {
  for (const int side : {0, 1}) {
    const Value column = node.inputs[side];
    const Value row = node.inputs[1 - side];
    const int64_t m = column.shape().dim(0).value();
    const int64_t n = row.shape().dim(-1).value();
    if (column.rank() == 2 && column.shape().dim(1) == 1 && m > 0 && n > 0 &&
        row.shape().NumElements() == n)
      return Product{b.Reshape(column, {1, m}), b.Reshape(row, {1, n}), m, n};
  }
  return std::nullopt;
}

std::optional<Product> OfFilterGradient(Builder& b, const Node& node) {
  const auto filter = KnownValues(node.types[0].shape.dims());
  const Value images = node.inputs[0];
  const auto padding = node.Attr<std::string>("padding");
  if (!filter || filter->size() != 4 || padding == "EXPLICIT" ||
      node.Attr<std::string>("data_format") != "NHWC" ||
      images.shape().dim(3) != (*filter)[2])
    return std::nullopt;
  const Value patches =
      b.Op("ExtractImagePatches", {images},
           {{"ksizes", std::vector<int64_t>{1, (*filter)[0], (*filter)[1], 1}},
            {"strides", node.Attr<std::vector<int64_t>>("strides")},
            {"rates", node.Attr<std::vector<int64_t>>("dilations")},
            {"padding", padding}});
  if (!patches) return std::nullopt;
  return OfContraction(b, patches, "bhwm", node.inputs[2], "bhwn", "mn");
}

// `values` are added to the lines `ids` of a table of `shape`.
std::optional<Product> OfLines(Builder& b, Value ids, Value values,
                               const Shape& shape) {
  const int64_t m = shape.dim(0).value();
  const int64_t n = shape.Row().NumElements().value();
  const int64_t terms = ids.shape().NumElements().value();
  if (m <= 0 || n <= 0) return std::nullopt;
  return Product{b.Cast(b.Reshape(ids, {terms}), DType::kInt64),
                 b.Reshape(values, {terms, n}), m, n};
}

// The gradient of x[i].
std::optional<Product> OfIndexGradient(Builder& b, const Node& node) {
  const SliceMasks masks = SliceMasks::FromAttrs(node.attrs);
  const Shape& shape = node.types[0].shape;
  if (masks.shrink != 1 || (masks.ellipsis | masks.new_axis) != 0 ||
      node.inputs[1].shape().dim(0) != 1 || shape.dim(0).value() <= 0)
    return std::nullopt;
  return OfLines(b, b.Op("FloorMod", {node.inputs[1], shape.dim(0).value()}),
                 node.inputs[4], shape);
}

std::optional<Product> FindProduct(Builder& b, Value x, int depth);

// The weights of a layer that is used several times.
std::optional<Product> OfSumOfProducts(Builder& b, const Node& node,
                                       int depth) {
  std::optional<Product> sum;
  Operands lefts;
  Operands rights;
  for (const Value input : node.inputs) {
    const std::optional<Product> term =
        input.shape().SameAs(node.types[0].shape)
            ? FindProduct(b, input, depth + 1)
            : std::nullopt;
    if (!term ||
        (sum && (sum->m != term->m || sum->is_sparse() != term->is_sparse())))
      return std::nullopt;
    sum = term;
    lefts.emplace_back(term->left);
    rights.emplace_back(term->right);
  }
  if (!sum || lefts.size() == 1) return sum;
  lefts.emplace_back(0);
  rights.emplace_back(0);
  return Product{b.Op("ConcatV2", lefts), b.Op("ConcatV2", rights), sum->m,
                 sum->n};
}

std::optional<Product> OfSquare(Builder& b, Value root, int depth) {
  std::optional<Product> product =
      depth < kMaxSumDepth ? FindProduct(b, root, depth + 1) : std::nullopt;
  if (!product || product->terms() != 1) return std::nullopt;
  if (!product->is_sparse()) product->left = b.Op("Square", {product->left});
  product->right = b.Op("Square", {product->right});
  return product;
}

std::optional<Product> OfValue(Builder& b, Value x, int depth) {
  const Node& node = *x.node();
  if (HasGradientOverride(node)) return std::nullopt;
  if (const Node* matrices = SummedMatrices(node))
    return OfMatrices(b, *matrices);
  if (node.Is("Einsum")) return OfEinsum(b, node);
  if (const Value root = RootOfSquare(x)) return OfSquare(b, root, depth);
  if (node.Is("Mul")) return OfBroadcast(b, node);
  if (node.Is("Conv2DBackpropFilter")) return OfFilterGradient(b, node);
  if (node.Is("StridedSliceGrad")) return OfIndexGradient(b, node);
  if (node.Is("UnsortedSegmentSum"))
    return OfLines(b, node.inputs[1], node.inputs[0], node.types[0].shape);
  if ((node.Is("AddN") || node.Is("AddV2")) && depth < kMaxSumDepth)
    return OfSumOfProducts(b, node, depth);
  return std::nullopt;
}

std::optional<Product> FindProduct(Builder& b, Value x, int depth) {
  std::vector<Scale> scales;
  x = BeforeScales(x, scales);
  std::optional<Product> product = OfValue(b, x, depth);
  if (product) product->right = ApplyScales(b, product->right, scales);
  return b.status().ok() ? product : std::nullopt;
}

bool OnlyReshapes(const Node& node) {
  return IsReshape(node) ||
         (node.Is("Sum") && node.types[0].shape.NumElements().SameAs(
                                node.inputs[0].shape().NumElements()));
}

}  // namespace

Value BeforeScales(Value x, std::vector<Scale>& scales) {
  while (true) {
    x = SkipIdentities(x);
    const Node& node = *x.node();
    const auto is_scalar = [&](int input) {
      return node.inputs[input].shape().NumElements() == 1;
    };
    if (HasGradientOverride(node)) return x;
    if (OnlyReshapes(node)) {
      x = node.inputs[0];
    } else if ((node.Is("Mul") || node.Is("RealDiv")) && is_scalar(1)) {
      scales.push_back({node.op->name, node.inputs[1]});
      x = node.inputs[0];
    } else if (node.Is("Mul") && is_scalar(0)) {
      scales.push_back({node.op->name, node.inputs[0]});
      x = node.inputs[1];
    } else {
      return x;
    }
  }
}

// In the order in which the graph had them, so that they overflow no sooner.
Value ApplyScales(Builder& b, Value x, const std::vector<Scale>& scales) {
  for (const auto& [op, factor] : scales | std::views::reverse)
    x = b.Op(op, {x, b.Reshape(factor, std::vector<int64_t>())});
  return x;
}

Value RootOfSquare(Value x) {
  x = SkipIdentities(x);
  while (IsReshape(*x.node())) x = SkipIdentities(x.node()->inputs[0]);
  const Node& node = *x.node();
  const bool squares =
      node.Is("Square") ||
      (node.Is("Pow") && ConstantNumber(node.inputs[1]) == 2) ||
      (node.Is("Mul") &&
       SkipIdentities(node.inputs[0]) == SkipIdentities(node.inputs[1]));
  return squares && !HasGradientOverride(node) ? node.inputs[0] : Value();
}

std::optional<Product> Product::Of(Builder& b, Value x) {
  if (x.dtype() != DType::kFloat && x.dtype() != DType::kDouble)
    return std::nullopt;
  // What does not fit is no error of the caller's.
  Builder attempt(b.module(), b.graph(), b.scope());
  return FindProduct(attempt, x, 0);
}

}  // namespace hoist
