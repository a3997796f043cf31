#include <cstdint>
#include <optional>
#include <string_view>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// The constant operand of `value` and the other one, if `op` computes it.
struct Bound {
  int64_t limit;
  Value bounded;
};

std::optional<Bound> BoundOf(Value value, std::string_view op) {
  if (!value || !value.node()->Is(op) || value.node()->num_inputs() != 2)
    return std::nullopt;
  const auto& operands = value.node()->inputs;
  for (int i = 0; i < 2; ++i) {
    if (const std::optional<int64_t> limit = operands[i].type().Int())
      return Bound{*limit, operands[1 - i]};
  }
  return std::nullopt;
}

// The size that a scalar input gives. Sees through min(n, max(n, x)), which is
// what tf.math.bincount makes of equal `minlength` and `maxlength`.
Dim SizeFrom(const ShapeContext& c, int input) {
  const auto upper = BoundOf(c.node().inputs[input], "Minimum");
  const auto lower = upper ? BoundOf(upper->bounded, "Maximum") : std::nullopt;
  return lower && lower->limit >= upper->limit ? upper->limit
                                               : c.Element(input);
}

// One more than the last of the sorted ids.
Dim CountSegments(const ShapeContext& c, int input) {
  const Dim length = c.In(input).NumElements();
  return length == 0 ? 0 : c.Element(input, length.value() - 1) + 1;
}

// `count` slices of the data, without its first `axes` axes.
void SetSlices(ShapeContext& c, Dim count, int axes = 1) {
  if (axes >= 0 && c.In(0).rank() >= axes)
    c.Set(Concatenate({{count}, Subrange(c.In(0).dims(), axes)}));
}

void Unsorted(ShapeContext& c) { SetSlices(c, SizeFrom(c, 2), c.In(1).rank()); }
void Sorted(ShapeContext& c) { SetSlices(c, CountSegments(c, 1)); }
void SortedWithCount(ShapeContext& c) { SetSlices(c, SizeFrom(c, 2)); }
void Sparse(ShapeContext& c) { SetSlices(c, CountSegments(c, 2)); }
void SparseWithCount(ShapeContext& c) { SetSlices(c, SizeFrom(c, 3)); }

void SparseGradV2(ShapeContext& c) {
  SetSlices(c, Dim());
  c.Set(1, Shape::OfRank(1));
}

void Bincount(ShapeContext& c) { c.Set(Shape::Vector(SizeFrom(c, 1))); }

void DenseBincount(ShapeContext& c) {
  if (c.In(0).has_rank())
    c.Set(Concatenate({Subrange(c.In(0).dims(), 0, -1), {SizeFrom(c, 1)}}));
}

void SparseBincount(ShapeContext& c) {
  const Dim rank = Merge(c.In(2).dim(0), c.In(0).dim(1));
  if (rank == 1) c.Set(Shape::Vector(SizeFrom(c, 3)));
  if (rank.value() > 1) c.Set(Dims{c.Element(2), SizeFrom(c, 3)});
}

void RaggedBincount(ShapeContext& c) {
  c.Set(Dims{c.In(0).NumElements() - 1, SizeFrom(c, 2)});
}

void Histogram(ShapeContext& c) { c.Set(Shape::Vector(c.Element(2))); }

void SparseDenseMatMul(ShapeContext& c) {
  c.Set(Dims{c.Element(2, c.Attr<bool>("adjoint_a") ? 1 : 0),
             c.In(3).dim(c.Attr<bool>("adjoint_b") ? 0 : 1)});
}

void SparseDenseAdd(ShapeContext& c) { c.Set(c.In(3)); }
void SparseToDense(ShapeContext& c) { c.Set(c.ShapeFrom(1)); }

}  // namespace

void AddSegmentRules(ShapeRules& rules) {
  rules.Add({"UnsortedSegmentJoin", "UnsortedSegmentMax", "UnsortedSegmentMin",
             "UnsortedSegmentProd", "UnsortedSegmentSum"},
            Unsorted);
  rules.Add(
      {"SegmentMax", "SegmentMean", "SegmentMin", "SegmentProd", "SegmentSum"},
      Sorted);
  rules.Add({"SegmentMaxV2", "SegmentMinV2", "SegmentProdV2", "SegmentSumV2"},
            SortedWithCount);
  rules.Add({"SparseSegmentMean", "SparseSegmentSqrtN", "SparseSegmentSum"},
            Sparse);
  rules.Add({"SparseSegmentMeanGrad", "SparseSegmentMeanWithNumSegments",
             "SparseSegmentSqrtNGrad", "SparseSegmentSqrtNWithNumSegments",
             "SparseSegmentSumGrad", "SparseSegmentSumWithNumSegments"},
            SparseWithCount);
  rules.Add({"SparseSegmentMeanGradV2", "SparseSegmentSqrtNGradV2",
             "SparseSegmentSumGradV2"},
            SparseGradV2);
  rules.Add("Bincount", Bincount);
  rules.Add("DenseBincount", DenseBincount);
  rules.Add("SparseBincount", SparseBincount);
  rules.Add("RaggedBincount", RaggedBincount);
  rules.Add("HistogramFixedWidth", Histogram);
  rules.Add("SparseTensorDenseMatMul", SparseDenseMatMul);
  rules.Add("SparseTensorDenseAdd", SparseDenseAdd);
  rules.Add("SparseToDense", SparseToDense);
}

}  // namespace hoist
