#include "hoist/converters/common/rules.h"
#include "hoist/converters/math/families.h"

namespace hoist {
namespace {

// One side of a product: `value`, or its transpose.
struct Factor {
  Value value;
  bool transposed;
};

Value TransposeMatrices(Conversion& c, Value x) {
  const Value rank = c.RankOf(x);
  return c.Transpose(x, c.Vector({c.Range(0, c.Sub(rank, 2)), c.Sub(rank, 1),
                                  c.Sub(rank, 2)}));
}

Value Conjugate(Conversion& c, Value x, bool wanted) {
  return wanted && IsComplex(x.dtype()) ? c.Op("Conj", {x}) : x;
}

// Stacks all matrices of `many` into one, which is much faster than many small
// products.
Value TimesOneMatrix(Conversion& c, Factor many, Factor one) {
  const Value x =
      many.transposed ? TransposeMatrices(c, many.value) : many.value;
  const Value leading = c.DimsOf(x, 0, -1);
  const Value stacked =
      c.Reshape(x, c.Vector({c.Product(leading), c.DimOf(x, -1)}));
  const Value product =
      c.Op("MatMul", {stacked, one.value}, {{"transpose_b", one.transposed}});
  return c.Reshape(
      product, c.Vector({leading, c.DimOf(one.value, one.transposed ? 0 : 1)}));
}

// For a node that has one uniform input, which is a matrix.
Value WithUniformSide(Conversion& c, Factor a, Factor b) {
  if (c.IsBatched(0)) return TimesOneMatrix(c, a, b);
  // A B is the transpose of B' A'.
  return TransposeMatrices(
      c, TimesOneMatrix(c, {b.value, !b.transposed}, {a.value, !a.transposed}));
}

absl::Status ConvertMatMul(Conversion& c) {
  const Factor a{c.Input(0), c.Attr<bool>("transpose_a")};
  const Factor b{c.Input(1), c.Attr<bool>("transpose_b")};
  if (!c.IsBatched(0) || !c.IsBatched(1))
    return c.Return(WithUniformSide(c, a, b));
  // BatchMatMul conjugates what it transposes.
  return c.Return(c.Op("BatchMatMulV2",
                       {Conjugate(c, a.value, a.transposed),
                        Conjugate(c, b.value, b.transposed)},
                       {{"adj_x", a.transposed}, {"adj_y", b.transposed}}));
}

absl::Status ConvertBatchMatMul(Conversion& c) {
  const bool adj_x = c.Attr<bool>("adj_x");
  const bool adj_y = c.Attr<bool>("adj_y");
  const DType dtype = c.OutputType(0).dtype;
  const bool suits_matmul = dtype != DType::kInt16 &&
                            c.Input(0).dtype() == dtype &&
                            c.Input(1).dtype() == dtype;
  const auto is_one_matrix = [&](int input) {
    return !c.IsBatched(input) && c.InputRank(input) == 2;
  };
  if (suits_matmul && (is_one_matrix(0) || is_one_matrix(1))) {
    return c.Return(WithUniformSide(c, {Conjugate(c, c.Input(0), adj_x), adj_x},
                                    {Conjugate(c, c.Input(1), adj_y), adj_y}));
  }
  if (c.op() != "BatchMatMul") return c.ReuseOp(AlignInputs(c));
  return c.Return(c.Op("BatchMatMulV2", {c.Input(0), c.Input(1)},
                       {{"adj_x", adj_x}, {"adj_y", adj_y}}));
}

}  // namespace

void RegisterMatMul(LiftingRegistry& registry) {
  registry.Add("MatMul", ConvertMatMul);
  registry.Add({"BatchMatMul", "BatchMatMulV2", "BatchMatMulV3"},
               ConvertBatchMatMul);
}

}  // namespace hoist
