// Sums, products and reductions of sparse tensors.

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/converters/sparse/entries.h"
#include "hoist/converters/sparse/families.h"

namespace hoist {
namespace {

// The sparse matrices become the blocks of one: below each other if they share
// the dense matrix, and otherwise along the diagonal.
absl::Status ConvertTimesDense(Lifting& c) {
  const Entries a = Entries::In(c, 0);
  const bool is_adjoint = c.Attr<bool>("adjoint_b");
  if (a.rank() != 2 || (is_adjoint && c.input(3).is_irregular()))
    return c.Decline("the number of its columns may differ between rows");
  if (is_adjoint) {
    Value b = c.Transpose(c.Input(3),
                          c.IsBatched(3) ? Operand{0, 2, 1} : Operand{1, 0});
    if (IsComplex(b.dtype())) b = c.Op("Conj", {b});
    c.SetInput(3, c.input(3).WithValue(b));
  }
  const int outer = c.Attr<bool>("adjoint_a") ? 1 : 0;
  const Slots lines(c, c.Cast(a.sizes[outer], DType::kInt32));
  const auto [dense, inner] =
      LookUpIn(c, 3, a.indices, a.Coordinates(c, 1 - outer));
  const Value values = CheckedAll(
      c, a.values,
      c.Op("Equal",
           {a.sizes[1 - outer], c.Cast(SizeAlong(c, 3, 0), DType::kInt64)}),
      "The factors of a product do not fit together.");
  const Value indices =
      c.Op("Pack", {lines.Place(a.indices, a.Coordinates(c, outer)), inner},
           {{"axis", 1}});
  const Value shape =
      c.Cast(c.Vector({lines.total(), c.DimOf(dense, 0)}), DType::kInt64);
  return c.ReturnLifted({lines.Unfold(c.Op(
      c.op(), {indices,
               outer == 1 && IsComplex(values.dtype()) ? c.Op("Conj", {values})
                                                       : values,
               shape, dense}))});
}

absl::Status ConvertSparseSoftmax(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  if (x.rank() < 2) return c.Decline("its input is a vector");
  return c.ReturnLifted({x.indices.WithValue(c.Reuse(x.AsOperands(c)))});
}

// SparseAdd, and the maximum and minimum.
absl::Status ConvertMerging(Lifting& c) {
  const Entries a = Entries::In(c, 0);
  Operands inputs = a.AsOperands(c);
  for (Operand& operand : Entries::In(c, 3).AsOperands(c))
    inputs.push_back(std::move(operand));
  if (c.num_inputs() > inputs.size())
    inputs.emplace_back(c.Uniform(c.num_inputs() - 1));
  const Value merged = c.Reuse(inputs);
  Entries result = Entries::Split(c, merged, merged.output(1));
  if (c.num_outputs() > 2) result.sizes = a.sizes;
  return c.ReturnLifted(result.AsOutputs(c));
}

absl::Status ConvertPlusDense(Lifting& c) {
  const Entries a = Entries::In(c, 0);
  const Padded b = c.PaddedInput(3);
  return c.ReturnLifted({b.WithValue(
      c.Op("TensorScatterAdd", {b.value(), a.Joined(c), a.values}))});
}

// Each entry looks up its partner in the dense operand, which broadcasts.
absl::Status ConvertWithDense(Lifting& c) {
  const Entries a = Entries::In(c, 0);
  const int rank = RankOfInput(c, 3);
  if (rank > a.rank()) return c.Decline("its dense operand has too many axes");
  std::vector<Value> places;
  if (c.IsBatched(3))
    places.push_back(c.Cast(a.indices.owners(), DType::kInt64));
  for (int axis = 0; axis < rank; ++axis) {
    const Value last = c.Cast(c.Sub(SizeAlong(c, 3, axis), 1), DType::kInt64);
    places.push_back(c.Op("Minimum", {a.Coordinates(c, a.rank() - rank + axis),
                                      a.indices.Spread(c, last)}));
  }
  Value partners = c.IsBatched(3) ? c.PaddedInput(3).value() : c.Uniform(3);
  if (!places.empty())
    partners =
        c.Op("GatherNd", {partners, c.Op("Pack", places, {{"axis", 1}})});
  const std::string_view op = c.op().ends_with("Mul")   ? "Mul"
                              : c.op().ends_with("Div") ? "Div"
                                                        : "AddV2";
  return c.ReturnLifted({a.indices.WithValue(c.Op(op, {a.values, partners}))});
}

absl::Status ConvertSparseReduction(Lifting& c) {
  const Entries x = Entries::In(c, 0);
  auto axes = c.InputType(3).Ints();
  if (!axes) return c.Decline("its axes are not known");
  for (int64_t& axis : *axes)
    axis = KnownAxis(c, Shape::OfRank(x.rank()), axis) + 1;
  std::vector<Value> sizes;
  std::vector<Value> columns = {c.Cast(x.indices.owners(), DType::kInt64)};
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(*axes, axis + 1) == 0) {
      sizes.push_back(x.sizes[axis]);
      columns.push_back(x.Coordinates(c, axis));
    } else if (c.Attr<bool>("keep_dims")) {
      sizes.push_back(c.Constant(1, DType::kInt64));
      columns.push_back(c.Op("ZerosLike", {columns[0]}));
    }
  }
  // Its own kernel takes far longer for each sum.
  if (c.op() == "SparseReduceSum") {
    const Value sums = c.Op("ScatterNd", {c.Op("Pack", columns, {{"axis", 1}}),
                                          x.values, ShapeOfAll(c, sizes)});
    return c.ReturnLifted({WithSizes(c, sums, sizes)});
  }
  if (sizes.empty() && c.num_outputs() > 1)
    return c.Decline("its result is a sparse scalar");
  Operands inputs = x.AsOperands(c);
  inputs.emplace_back(*axes);
  const Value reduced = c.Reuse(inputs);
  if (c.num_outputs() == 1)
    return c.ReturnLifted({WithSizes(c, reduced, sizes)});
  Entries result = Entries::Split(c, reduced, reduced.output(1));
  result.sizes = std::move(sizes);
  return c.ReturnLifted(result.AsOutputs(c));
}

}  // namespace

void RegisterSparseArithmetic(Converters& converters) {
  LiftingRegistry& packed = converters.packed;
  converters.AddSource(packed, {"SparseTensorDenseMatMul"}, ConvertTimesDense);
  converters.AddSource(packed, {"SparseSoftmax"}, ConvertSparseSoftmax,
                       kKnownRanks);
  converters.AddSource(
      packed, {"SparseAdd", "SparseSparseMaximum", "SparseSparseMinimum"},
      ConvertMerging, kKnownRanks);
  converters.AddSource(packed, {"SparseTensorDenseAdd"}, ConvertPlusDense,
                       kKnownRanks);
  converters.AddSource(
      packed,
      {"SparseDenseCwiseAdd", "SparseDenseCwiseDiv", "SparseDenseCwiseMul"},
      ConvertWithDense, kKnownRanks);
  converters.AddSource(packed,
                       {"SparseReduceMax", "SparseReduceMaxSparse",
                        "SparseReduceSum", "SparseReduceSumSparse"},
                       ConvertSparseReduction, "the ranks and axes are known");
}

}  // namespace hoist
