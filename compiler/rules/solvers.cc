// Small linear systems, written out row by row.

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "hoist/compiler/rules/rules.h"

namespace hoist::compiler {
namespace {

// Input 0, transposed if the node says so.
Array SquareMatrix(Step& s) {
  const Array a = s.In(0);
  s.Require(a.rank() >= 2 && a.dim(-1) == a.dim(-2) && a.is_float());
  s.Require(s.compilation().module.costs().CompilesSolver(a.dim(-1)),
            "TensorFlow's own kernel is faster for a matrix of that size");
  return s.Attr<bool>("adjoint") ? a.MoveAxis(-2, -1) : a;
}

Array Head(const Array& row) { return row.Slice(-1, 0, 1); }
Array Tail(const Array& row, int64_t from = 1) {
  return row.Slice(-1, from, row.dim(-1) - from);
}

// Gaussian elimination with partial pivoting. Row i of the result starts at
// column i. Each swap is a reason to change the sign of `parity`.
std::vector<Array> Eliminate(const Array& matrix, Array* parity = nullptr) {
  std::vector<Array> rows;
  rows.reserve(matrix.dim(-2));
  for (int64_t i = 0; i < matrix.dim(-2); ++i) rows.push_back(matrix.At(-2, i));
  for (auto pivot = rows.begin(); pivot + 1 != rows.end(); ++pivot) {
    for (auto row = pivot + 1; row != rows.end(); ++row) {
      const Array swaps = Abs(Head(*row)) > Abs(Head(*pivot));
      *row = Select(swaps, std::exchange(*pivot, Select(swaps, *row, *pivot)),
                    *row);
      if (parity != nullptr) *parity = Select(swaps, -*parity, *parity);
    }
    // Below a pivot of 0 there are only zeros.
    const Array divisor = Select(Equal(Head(*pivot), 0), 1, Head(*pivot));
    for (auto row = pivot + 1; row != rows.end(); ++row)
      *row = Tail(*row) - Head(*row) / divisor * Tail(*pivot);
  }
  return rows;
}

// `rows` are upper triangular, as above, with the right-hand sides after them.
Array Substitute(const std::vector<Array>& rows) {
  const int size = static_cast<int>(rows.size());
  std::vector<Array> solved = rows;
  for (int i = size - 1; i >= 0; --i) {
    Array rest = Tail(rows[i], size - i);
    for (int j = size - 1; j > i; --j)
      rest = rest - rows[i].Slice(-1, j - i, 1) * solved[j];
    solved[i] = rest / Head(rows[i]);
  }
  return Stack(solved, -2);
}

void ReturnSolution(Step& s, const Array& a, const Array& b) {
  const Array both = Concat({a, b}, -1);
  if (!s.ok()) return;
  const std::vector<Array> rows = Eliminate(both);
  Array smallest = Abs(Head(rows[0]));
  for (int i = 1; i < rows.size(); ++i)
    smallest = Min(smallest, Abs(Head(rows[i])));
  s.FailIf(Equal(smallest, 0), "Input matrix is not invertible.");
  s.Return(Substitute(rows));
}

void MatrixInverse(Step& s) {
  const Array a = SquareMatrix(s);
  if (!s.ok()) return;
  const int64_t size = a.dim(-1);
  std::vector<int64_t> identity(size * size);
  for (int64_t i = 0; i < size; ++i) identity[i * (size + 1)] = 1;
  ReturnSolution(s, a,
                 s.emitter()
                     .Integers(a.type, {size, size}, identity)
                     .BroadcastTo(a.shape));
}

void MatrixDeterminant(Step& s) {
  const Array a = SquareMatrix(s);
  if (!s.ok()) return;
  Array product = s.emitter().Number(a.type, 1);
  for (const Array& row : Eliminate(a, &product)) product = product * Head(row);
  s.Return(product.At(-1, 0));
}

void MatrixTriangularSolve(Step& s) {
  const Array a = SquareMatrix(s);
  // Read backwards, a lower triangle is an upper one.
  const bool is_lower = s.Attr<bool>("lower") != s.Attr<bool>("adjoint");
  const Array both = is_lower ? Concat({a.Reverse(-1), s.In(1)}, -1).Reverse(-2)
                              : Concat({a, s.In(1)}, -1);
  if (!s.ok()) return;
  std::vector<Array> rows;
  rows.reserve(a.dim(-1));
  for (int64_t i = 0; i < a.dim(-1); ++i)
    rows.push_back(Tail(both.At(-2, i), i));
  const Array solution = Substitute(rows);
  s.Return(is_lower ? solution.Reverse(-2) : solution);
}

// A matrix that is not positive definite gives NaNs.
void Cholesky(Step& s) {
  Emitter& e = s.emitter();
  const Array a = SquareMatrix(s);
  const int64_t size = a.dim(-1);
  const Array lower =
      e.Copy(e.Number(a.type, 0).BroadcastTo(a.shape), a.varies());
  Array fails = e.Number(Type::kBool, 0);
  for (int64_t j = 0; j < size && s.ok(); ++j) {
    const Array below = lower.Slice(-2, j, size - j);
    Array column = a.At(-1, j).Slice(-1, j, size - j);
    if (j > 0) {
      const Array done = below.Slice(-1, 0, j);
      column = column - Dot(done.Slice(-2, 0, 1), done);
    }
    fails = fails | (Head(column) <= 0);
    e.Assign(below.At(-1, j), column / Sqrt(Head(column)));
  }
  s.Return(Select(fails.Expand(-1), std::numeric_limits<double>::quiet_NaN(),
                  lower));
}

}  // namespace

void AddSolverRules(Rules& rules) {
  rules.Add("MatrixSolve",
            [](Step& s) { ReturnSolution(s, SquareMatrix(s), s.In(1)); });
  rules.Add("MatrixInverse", MatrixInverse);
  rules.Add("MatrixDeterminant", MatrixDeterminant);
  rules.Add("MatrixTriangularSolve", MatrixTriangularSolve);
  rules.Add("Cholesky", Cholesky);
}

}  // namespace hoist::compiler
