// Segment reductions lay the segments of all rows end to end.

#include "hoist/converters/common/ids.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/segments/families.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {
namespace {

// With uniform ids the rows can ride inside each slice of the data instead.
// Returns output 0 with the rows at axis 1.
Value WithRowsInside(Conversion& c) {
  Operands inputs = {MoveToFront(c, c.Batched(0), 1)};
  for (int i = 1; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  return c.Reuse(inputs);
}

// That pays for its two transposes where a slice is one number, as the kernel
// then works on vectors. Max and Min treat a NaN differently in vectors.
bool IsFasterInside(Conversion& c) {
  for (int i = 1; i < c.num_inputs(); ++i) {
    if (c.IsBatched(i)) return false;
  }
  return c.InputRank(0) == 1 && c.InputRank(1) == 1 &&
         (c.op().ends_with("Sum") || c.op().ends_with("Mean") ||
          c.op().ends_with("Prod"));
}

// The number of segments, for an op that takes it from the last of its ids.
Value CountSegments(Conversion& c, int input) {
  const Dim count = c.OutputType(0).shape.dim(0);
  if (count.known()) return c.Constant(count.value(), DType::kInt32);
  if (c.IsBatched(input)) {
    return c.Fail(absl::UnimplementedError(
        "its number of segments may differ between rows"));
  }
  const Value highest = c.Op("Max", {c.Uniform(input), 0});
  return c.Cast(c.Add(c.Op("Maximum", {highest, -1}), 1), DType::kInt32);
}

absl::Status ConvertUnsorted(Conversion& c) {
  if (IsFasterInside(c)) return c.Return(MoveToFront(c, WithRowsInside(c), 1));
  if (c.op() == "UnsortedSegmentJoin") c.RequireRows();
  const Value count = SharedSize(c, 2, 0);
  const Value folded =
      c.Reuse({c.Batched(0), FoldIds(c, 1, count), c.Mul(c.rows(), count)});
  return c.Return(SplitRows(c, folded, count));
}

// The gradient for a dropped element is zero times the first segment. That one
// is left empty, or else a NaN in the first row would reach the others.
absl::Status ConvertUnsortedProd(Conversion& c) {
  if (IsFasterInside(c)) return ConvertUnsorted(c);
  const Value count = SharedSize(c, 2, 0);
  const Value folded = c.Reuse({c.Batched(0), c.Add(FoldIds(c, 1, count), 1),
                                c.Add(c.Mul(c.rows(), count), 1)});
  return c.Return(SplitRows(c, c.Subvector(folded, 1), count));
}

absl::Status ConvertSorted(Conversion& c) {
  if (IsFasterInside(c)) return c.Return(MoveToFront(c, WithRowsInside(c), 1));
  const Value count = CountSegments(c, 1);
  const Value folded =
      c.Reuse({FoldRows(c, c.Batched(0)), FoldRows(c, FoldIds(c, 1, count))});
  return c.Return(SplitRows(c, folded, count));
}

absl::Status ConvertSparse(Conversion& c) {
  const bool has_count = c.num_inputs() > 3;
  const Value count = has_count ? SharedSize(c, 3, 0) : CountSegments(c, 2);
  // Uniform data, such as a table of embeddings, serves all rows as it is.
  Value data = c.Input(0);
  const Value indices =
      c.IsBatched(0) ? FoldIds(c, 1, c.DimOf(data, 1)) : c.Batched(1);
  if (c.IsBatched(0)) data = FoldRows(c, data);
  Operands inputs = {data, FoldRows(c, indices),
                     FoldRows(c, FoldIds(c, 2, count))};
  if (has_count) inputs.emplace_back(c.Mul(c.rows(), count));
  return c.Return(SplitRows(c, c.Reuse(inputs), count));
}

// Even a uniform gradient is repeated: rows that shared a segment would add to
// its size, by which a mean divides.
absl::Status ConvertSparseGrad(Conversion& c) {
  const Value grad = c.Batched(0);
  const Value size = SharedSize(c, 3, 0);
  const Value folded = c.Reuse(
      {FoldRows(c, grad), FoldRows(c, FoldIds(c, 1, size)),
       FoldRows(c, FoldIds(c, 2, c.DimOf(grad, 1))), c.Mul(c.rows(), size)});
  return c.Return(SplitRows(c, folded, size));
}

// The result has a slice for each distinct index.
absl::Status ConvertSparseGradV2(Lifting& c) {
  const Value slices = WithRowsInside(c);
  return c.ReturnLifted(
      {Batched{MoveToFront(c, slices, 1)}, Uniform{slices.output(1)}});
}

}  // namespace

void RegisterSegmentReductions(LiftingRegistry& registry) {
  constexpr char kSameCount[] = "`num_segments` is uniform";
  constexpr char kSameIds[] = "`segment_ids` is uniform, or ends in a constant";
  registry.Add({"UnsortedSegmentJoin", "UnsortedSegmentMax",
                "UnsortedSegmentMin", "UnsortedSegmentSum"},
               ConvertUnsorted, kSameCount);
  registry.Add("UnsortedSegmentProd", ConvertUnsortedProd, kSameCount);
  registry.Add(
      {"SegmentMax", "SegmentMean", "SegmentMin", "SegmentProd", "SegmentSum"},
      ConvertSorted, kSameIds);
  registry.Add({"SparseSegmentMean", "SparseSegmentSqrtN", "SparseSegmentSum"},
               ConvertSparse, kSameIds);
  registry.Add(
      {"SparseSegmentMeanWithNumSegments", "SparseSegmentSqrtNWithNumSegments",
       "SparseSegmentSumWithNumSegments"},
      ConvertSparse, kSameCount);
  registry.Add({"SparseSegmentMeanGrad", "SparseSegmentSqrtNGrad",
                "SparseSegmentSumGrad"},
               ConvertSparseGrad, "`output_dim0` is uniform");
  registry.Add({"SparseSegmentMeanGradV2", "SparseSegmentSqrtNGradV2",
                "SparseSegmentSumGradV2"},
               ConvertSparseGradV2, "only `grad` differs between rows");
}

}  // namespace hoist
