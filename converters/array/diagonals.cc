#include "hoist/converters/array/families.h"
#include "hoist/converters/common/rules.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// Diag and DiagPart are their matrix forms on a flattened diagonal.

absl::Status ConvertDiag(Conversion& c) {
  const Value shape = c.RowShape(0);
  const Value flat =
      c.Reshape(c.Batched(0), c.Vector({c.rows(), c.Product(shape)}));
  return c.Return(c.Reshape(c.Op("MatrixDiag", {flat}),
                            c.Vector({c.rows(), shape, shape})));
}

absl::Status ConvertDiagPart(Conversion& c) {
  const Value shape =
      c.Subvector(c.RowShape(0), 0, c.Op("FloorDiv", {c.RowRank(0), 2}));
  const Value size = c.Product(shape);
  const Value square =
      c.Reshape(c.Batched(0), c.Vector({c.rows(), size, size}));
  return c.Return(
      c.Reshape(c.Op("MatrixDiagPart", {square}), c.Vector({c.rows(), shape})));
}

// With several diagonals, TensorFlow's shape function rejects the op unless all
// sizes are known, which the number of rows seldom is.
absl::Status ConvertMatrixSetDiag(Conversion& c) {
  const auto k = c.InputType(2).Ints();
  const bool is_single =
      k && !k->empty() ? k->front() == k->back()
                       : c.InputRank(1) > 0 && c.InputRank(1) < c.InputRank(0);
  if (!is_single) return c.Decline("it may set several diagonals");
  return c.ReuseOp(BatchedThenUniform(c, 2));
}

absl::Status ConvertBandPart(Conversion& c) {
  if (!c.IsBatched(1) && !c.IsBatched(2))
    return c.ReuseOp(BatchedThenUniform(c, 1));
  const Value x = c.Batched(0);
  const Value below = c.Cast(c.Sub(c.ExpandDims(c.Range(0, c.DimOf(x, -2)), 1),
                                   c.Range(0, c.DimOf(x, -1))),
                             c.InputType(1).dtype);
  // A negative bound keeps all of its side.
  const auto within = [&](Value distance, int input) {
    const Value bound = RaiseRank(c, c.Batched(input), c.RankOf(x));
    return c.Op("LogicalOr", {c.Op("Less", {bound, 0}),
                              c.Op("LessEqual", {distance, bound})});
  };
  const Value band =
      c.Op("LogicalAnd", {within(below, 1), within(c.Op("Neg", {below}), 2)});
  return c.Return(c.Select(band, x, 0));
}

}  // namespace

void RegisterDiagonals(LiftingRegistry& registry) {
  registry.Add("Diag", ConvertDiag);
  registry.Add("DiagPart", ConvertDiagPart);
  registry.Add({"MatrixDiag", "MatrixDiagPart", "MatrixSetDiag"},
               ConvertWithLeadingAxes);
  registry.Add({"MatrixDiagV2", "MatrixDiagV3"}, WithLeadingAxesOn(1),
               "`k`, the size and the padding value are uniform");
  registry.Add({"MatrixDiagPartV2", "MatrixDiagPartV3"}, WithLeadingAxesOn(1),
               "`k` and the padding value are uniform");
  registry.Add({"MatrixSetDiagV2", "MatrixSetDiagV3"}, ConvertMatrixSetDiag,
               "`k` is uniform, and names one diagonal");
  registry.Add("MatrixBandPart", ConvertBandPart);
}

}  // namespace hoist
