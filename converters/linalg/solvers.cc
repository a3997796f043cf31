#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/linalg/families.h"

namespace hoist {
namespace {

// Factors a uniform matrix once, for the right-hand sides of all rows.
absl::Status SolveOnce(Conversion& c) {
  const Value sides = c.Batched(1);
  Operands inputs = {c.Uniform(0), RowsToColumns(c, sides)};
  if (c.num_inputs() > 2) inputs.emplace_back(c.Uniform(2));
  return c.Return(ColumnsToRows(c, c.Reuse(inputs), c.DimOf(sides, -1)));
}

absl::Status ConvertSolve(Conversion& c) {
  // How far a pivot is perturbed depends on all the right-hand sides.
  if (c.IsBatched(0) || c.Attr<bool>("perturb_singular"))
    return OnLastAxes(2, 2)(c);
  return SolveOnce(c);
}

// These broadcast their leading axes.
absl::Status ConvertTriangularSolve(Conversion& c) {
  if (c.op() == "BandedTriangularSolve") c.RequireRows();
  if (!c.IsBatched(0)) return SolveOnce(c);
  return c.ReuseOp(
      AlignRanks(c, {{BatchedWithAxes(c, 0, 2), true},
                     {c.IsBatched(1) ? BatchedWithAxes(c, 1, 2) : c.Uniform(1),
                      c.IsBatched(1)}}));
}

}  // namespace

void RegisterSolvers(LiftingRegistry& registry) {
  registry.Add({"MatrixSolve", "TridiagonalSolve"}, ConvertSolve);
  registry.Add("MatrixSolveLs", ConvertSolve, "`l2_regularizer` is uniform");
  registry.Add({"BandedTriangularSolve", "MatrixTriangularSolve"},
               ConvertTriangularSolve);
}

}  // namespace hoist
