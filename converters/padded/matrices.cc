// Matrices of their own sizes. A square one is a block on the diagonal of a
// larger one, whose other block is the identity.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"

namespace hoist {
namespace {

// The axis of the rows of the matrices in input 0.
int RowAxis(Lifting& c) {
  if (c.InputRank(0) < 2) c.Fail(absl::UnimplementedError(kRankOfIrregular));
  return std::max(c.InputRank(0) - 2, 0);
}

void SetWithIdentity(Lifting& c, const Padded& square) {
  const Value places = c.Range(0, c.DimOf(square.value(), -1));
  const Value identity = c.Cast(c.Op("Equal", {Column(c, places), places}),
                                square.value().dtype());
  SetDense(c, 0, square.Filled(c, identity));
}

absl::Status ConvertSquare(Lifting& c) {
  const int rows = RowAxis(c);
  Padded x = c.PaddedInput(0);
  Padded::Agree(c, {SideOf(c, 0, x, rows), SideOf(c, 0, x, rows + 1)});
  SetWithIdentity(c, x);
  return ConvertDense(c,
                      c.op().ends_with("Determinant") ? Leading(x, rows) : x);
}

// The matrices and their right-hand sides, with their leading axes alike.
std::vector<Padded> SystemsOf(Lifting& c) {
  std::vector<Padded> x = PaddedInputs(c, 2);
  if (c.InputRank(0) != c.InputRank(1))
    c.Fail(absl::UnimplementedError("its operands may broadcast"));
  for (int axis = 0; axis < RowAxis(c); ++axis) {
    const Padded::Side sides[] = {SideOf(c, 0, x[0], axis),
                                  SideOf(c, 1, x[1], axis)};
    if (!sides[0].size.SameAs(sides[1].size))
      c.Fail(absl::UnimplementedError("its operands may broadcast"));
    Padded::Agree(c, sides);
  }
  return x;
}

absl::Status ConvertSystem(Lifting& c) {
  const int rows = RowAxis(c);
  std::vector<Padded> x = SystemsOf(c);
  Padded::Agree(c, {SideOf(c, 0, x[0], rows), SideOf(c, 0, x[0], rows + 1),
                    SideOf(c, 1, x[1], rows)});
  SetWithIdentity(c, x[0]);
  SetDense(c, 1, x[1].Filled(c, 0));
  return ConvertDense(c, x[1]);
}

// Equations of zeros change no solution, and of those that fit best, the op
// takes the shortest: so unknowns of zeros change none either.
absl::Status ConvertLeastSquares(Lifting& c) {
  if (c.Attr<bool>("fast"))
    return c.Decline(
        "it is `fast`, and so solves wide and tall systems differently");
  const int rows = RowAxis(c);
  std::vector<Padded> x = SystemsOf(c);
  Padded::Agree(c, {SideOf(c, 0, x[0], rows), SideOf(c, 1, x[1], rows)});
  for (int i = 0; i < 2; ++i) SetDense(c, i, x[i].Filled(c, 0));
  return ConvertDense(c, x[1].WithSize(rows, x[0].Size(c, rows + 1)));
}

// For the ops that take `k` in that input, if they are new enough.
void RequireMainDiagonal(Lifting& c, int input) {
  if (input >= c.num_inputs()) return;
  const auto k = c.InputType(input).Ints();
  if (!k || k->empty() || k->front() != 0 || k->back() != 0)
    c.Fail(absl::UnimplementedError("it may not be the main diagonal"));
}

absl::Status ConvertMakingDiagonal(Lifting& c) {
  RequireMainDiagonal(c, 1);
  const int last = RankOfInput(c, 0) - 1;
  if ((c.num_inputs() > 3 &&
       (c.InputType(2).Int() != -1 || c.InputType(3).Int() != -1)) ||
      (c.op() == "Diag" && last != 0))
    return c.Decline("its result may not be a square matrix");
  const Padded x = KeepPadding(c, 0);
  return ConvertDense(
      c, x.Varies(last) ? x.WithSize(last + 1, x.lengths(last)) : x);
}

Value DiagonalSize(Builder& b, const Padded& x, int rows) {
  return b.Op("Minimum", {x.Size(b, rows), x.Size(b, rows + 1)});
}

absl::Status ConvertTakingDiagonal(Lifting& c) {
  RequireMainDiagonal(c, 1);
  const int rows = RowAxis(c);
  Padded x = c.PaddedInput(0);
  if (c.op() == "DiagPart") {
    if (rows != 0) return c.Decline("its input is no matrix");
    Padded::Agree(c, {SideOf(c, 0, x, 0), SideOf(c, 0, x, 1)});
  }
  SetDense(c, 0, x.value());
  return ConvertDense(
      c, Leading(x, rows).WithSize(rows, DiagonalSize(c, x, rows)));
}

absl::Status ConvertSettingDiagonal(Lifting& c) {
  RequireMainDiagonal(c, 2);
  const int rows = RowAxis(c);
  std::vector<Padded> x = PaddedInputs(c, 2);
  for (int axis = 0; axis < rows; ++axis)
    Padded::Agree(c, {SideOf(c, 0, x[0], axis), SideOf(c, 1, x[1], axis)});
  const Value capacity =
      c.Op("Minimum", {x[0].Capacity(c, rows), x[0].Capacity(c, rows + 1)});
  const Value fits =
      c.Op("Equal", {x[1].Size(c, rows), DiagonalSize(c, x[0], rows)});
  SetDense(
      c, 0,
      CheckedAll(c, x[0].value(), fits, "A diagonal has the wrong length."));
  SetDense(c, 1,
           x[1].GrownTo(c, rows, capacity).CutTo(c, rows, capacity).value());
  return ConvertDense(c, x[0]);
}

absl::Status ConvertBand(Lifting& c) {
  return ConvertDense(c, KeepPadding(c, 0));
}

}  // namespace

void RegisterPaddedMatrices(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  padded.Add({"Cholesky", "LogMatrixDeterminant", "MatrixDeterminant",
              "MatrixInverse"},
             ConvertSquare);
  padded.Add({"MatrixSolve", "MatrixTriangularSolve"}, ConvertSystem);
  padded.Add("MatrixSolveLs", ConvertLeastSquares);
  padded.Add({"Diag", "MatrixDiag", "MatrixDiagV2", "MatrixDiagV3"},
             ConvertMakingDiagonal);
  padded.Add(
      {"DiagPart", "MatrixDiagPart", "MatrixDiagPartV2", "MatrixDiagPartV3"},
      ConvertTakingDiagonal);
  padded.Add({"MatrixSetDiag", "MatrixSetDiagV2", "MatrixSetDiagV3"},
             ConvertSettingDiagonal);
  padded.Add("MatrixBandPart", ConvertBand);
}

}  // namespace hoist
