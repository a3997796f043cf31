#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// The first input, with `last` in place of its matrices.
Shape PerMatrix(const ShapeContext& c, const Dims& last) {
  if (c.In(0).rank() < 2) return {};
  return Shape(Concatenate({Subrange(c.In(0).dims(), 0, -2), last}));
}

Dim Height(const ShapeContext& c) { return c.In(0).dim(-2); }
Dim Width(const ShapeContext& c) { return c.In(0).dim(-1); }
// Of a square matrix.
Dim Order(const ShapeContext& c) { return Merge(Height(c), Width(c)); }

Dim ShorterSide(const ShapeContext& c) {
  if (Height(c).known() && Width(c).known())
    return std::min(Height(c).value(), Width(c).value());
  return Join(Height(c), Width(c));
}

// The number of orthogonal vectors for a side of the matrix.
Dim BasisSize(const ShapeContext& c, Dim side) {
  return c.Attr<bool>("full_matrices") ? side : ShorterSide(c);
}

void Determinant(ShapeContext& c) { c.SetAll(PerMatrix(c, {})); }

void Lu(ShapeContext& c) {
  c.Set(c.In(0));
  c.Set(1, PerMatrix(c, {Order(c)}));
}

void Qr(ShapeContext& c) {
  c.Set(PerMatrix(c, {Height(c), BasisSize(c, Height(c))}));
  c.Set(1, PerMatrix(c, {BasisSize(c, Height(c)), Width(c)}));
}

// Here and in Svd, vectors that are not asked for are arbitrary scalars.
void Eig(ShapeContext& c) {
  c.Set(PerMatrix(c, {Order(c)}));
  c.Set(1, c.Attr<bool>("compute_v") ? c.In(0) : Shape::Scalar());
}

void Svd(ShapeContext& c) {
  ScalarOutputs(c);
  c.Set(PerMatrix(c, {ShorterSide(c)}));
  if (!c.Attr<bool>("compute_uv")) return;
  c.Set(1, PerMatrix(c, {Height(c), BasisSize(c, Height(c))}));
  c.Set(2, PerMatrix(c, {Width(c), BasisSize(c, Width(c))}));
}

// The eigenvalues, on top of the eigenvectors.
void PackedEig(ShapeContext& c) {
  c.Set(PerMatrix(c, {Order(c) + 1, Order(c)}));
}

void Solve(ShapeContext& c) {
  c.Set(PerMatrix(c, {Width(c), c.In(1).dim(-1)}));
}

void LikeLastInput(ShapeContext& c) { c.Set(c.In(c.num_inputs() - 1)); }

void TriangularSolve(ShapeContext& c) {
  const Shape& sides = c.In(1);
  if (c.In(0).rank() < 2 || sides.rank() < 2) return;
  const Shape leading =
      Broadcast(PerMatrix(c, {}), Shape(Subrange(sides.dims(), 0, -2)));
  c.Set(Concatenate(
      {leading.dims(), {Merge(Width(c), sides.dim(-2)), sides.dim(-1)}}));
}

// A transform of the last `kAxes` axes to `fft_length`. The spectrum of a real
// signal keeps only the half of the last axis that is not redundant.
template <int kAxes, bool kHalved>
void RealTransform(ShapeContext& c) {
  if (c.In(0).rank() < kAxes) return;
  Dims dims = Subrange(c.In(0).dims(), 0, -kAxes);
  for (int i = 0; i < kAxes; ++i) dims.push_back(c.Element(1, i));
  if (kHalved) {
    const Dim length = dims.back();
    dims.back() = length.value() > 0 ? length.value() / 2 + 1 : Dim();
  }
  c.Set(std::move(dims));
}

// The labels of an Einsum operand, on either side of its ellipsis.
struct Subscripts {
  explicit Subscripts(std::string_view text) {
    const size_t dots = text.find("...");
    has_ellipsis = dots != std::string_view::npos;
    before = text.substr(0, dots);
    if (has_ellipsis) after = text.substr(dots + 3);
  }

  std::string_view before;
  std::string_view after;
  bool has_ellipsis;
};

void Einsum(ShapeContext& c) {
  const auto equation = c.Attr<std::string>("equation");
  const std::vector<std::string_view> sides = absl::StrSplit(equation, "->");
  if (sides.size() != 2) return;
  const std::vector<std::string_view> terms = absl::StrSplit(sides[0], ',');
  if (terms.size() != c.num_inputs()) return;

  absl::flat_hash_map<char, Dim> sizes;
  Shape ellipsis = Shape::Scalar();
  for (int i = 0; i < c.num_inputs(); ++i) {
    const Subscripts term(terms[i]);
    const Shape& shape = c.In(i);
    const int front = static_cast<int>(term.before.size());
    const int back = static_cast<int>(term.after.size());
    const auto note = [&](char label, int axis) {
      sizes[label] = Merge(sizes[label], shape.dim(axis));
    };
    for (int k = 0; k < front; ++k) note(term.before[k], k);
    for (int k = 0; k < back; ++k) note(term.after[k], k - back);
    if (!term.has_ellipsis) continue;
    ellipsis = shape.rank() < front + back
                   ? Shape()
                   : Broadcast(ellipsis, Shape(Subrange(shape.dims(), front,
                                                        shape.rank() - back)));
  }

  const Subscripts result(sides[1]);
  if (result.has_ellipsis && !ellipsis.has_rank()) return;
  Dims dims;
  for (const char label : result.before) dims.push_back(sizes[label]);
  if (result.has_ellipsis) dims = Concatenate({dims, ellipsis.dims()});
  for (const char label : result.after) dims.push_back(sizes[label]);
  c.Set(std::move(dims));
}

}  // namespace

void AddLinalgRules(ShapeRules& rules) {
  rules.Add({"LogMatrixDeterminant", "MatrixDeterminant"}, Determinant);
  rules.Add("Lu", Lu);
  rules.Add("Qr", Qr);
  rules.Add({"Eig", "SelfAdjointEigV2"}, Eig);
  rules.Add("SelfAdjointEig", PackedEig);
  rules.Add("Svd", Svd);
  rules.Add({"MatrixSolve", "MatrixSolveLs"}, Solve);
  rules.Add({"TridiagonalMatMul", "TridiagonalSolve"}, LikeLastInput);
  rules.Add({"BandedTriangularSolve", "MatrixTriangularSolve"},
            TriangularSolve);
  rules.Add("RFFT", RealTransform<1, true>);
  rules.Add("RFFT2D", RealTransform<2, true>);
  rules.Add("RFFT3D", RealTransform<3, true>);
  rules.Add("IRFFT", RealTransform<1, false>);
  rules.Add("IRFFT2D", RealTransform<2, false>);
  rules.Add("IRFFT3D", RealTransform<3, false>);
  rules.Add("Einsum", Einsum);
}

}  // namespace hoist
