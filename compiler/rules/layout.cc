// Ops that rearrange, repeat, join or pad. Most only make a view.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "hoist/compiler/rules/rules.h"
#include "hoist/kernels/rows/format/validate.h"

namespace hoist::compiler {
namespace {

// Bounds what is added or multiplied before an array checks it.
bool AreModest(const Sizes& sizes) {
  return std::ranges::all_of(sizes, [](int64_t size) {
    return size >= 0 && size <= rows::kMostRowCells;
  });
}

int NewAxis(Step& s, int64_t axis, const Array& x) {
  s.Require(axis >= -x.rank() - 1 && axis <= x.rank());
  return s.ok() ? static_cast<int>(axis) : 0;
}

void Reshape(Step& s) {
  Sizes shape = s.Ints(1);
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    if (!s.Require(rows::IsWithin(shape, rows::kMostSharedCells))) return;
    *open = s.In(0).cells() / rows::Product(shape);
  }
  s.Require(s.node().inputs[1].rank() <= 1);
  s.Return(s.In(0).Reshape(shape));
}

void Squeeze(Step& s) {
  const Array x = s.In(0);
  const auto named = s.Attr<std::vector<int64_t>>("squeeze_dims");
  Sizes shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const bool goes = named.empty()
                          ? x.dim(axis) == 1
                          : std::ranges::any_of(named, [&](int64_t given) {
                              return x.Axis(given) == axis;
                            });
    if (!goes) shape.push_back(x.dim(axis));
  }
  s.Require(x.rank() > 0 || named.empty());
  s.Return(x.Reshape(shape));
}

void Transpose(Step& s) {
  Sizes permutation = s.Ints(1);
  for (int64_t& axis : permutation) axis = s.In(0).Axis(axis);
  s.Return(s.In(0).Transpose(permutation));
}

void ReverseV2(Step& s) {
  Array x = s.In(0);
  Sizes axes;
  for (const int64_t given : s.Ints(1)) {
    s.Require(std::ranges::count(axes, x.Axis(given)) == 0);
    axes.push_back(x.Axis(given));
    x = x.Reverse(x.Axis(given));
  }
  s.Return(x);
}

void Tile(Step& s) {
  Array x = s.In(0);
  const Sizes times = s.Ints(1, x.rank());
  if (!s.Require(AreModest(times))) return;
  for (int axis = 0; axis < times.size() && s.ok(); ++axis) {
    Sizes shape = x.shape;
    shape[axis] *= times[axis];
    x = x.Expand(axis, times[axis]).Reshape(shape);
  }
  s.Return(x);
}

void Unpack(Step& s) {
  const Array x = s.In(0);
  const int axis = x.Axis(s.Attr<int64_t>("axis"));
  if (!s.Require(x.dim(axis) == s.node().num_outputs())) return;
  for (int64_t i = 0; i < x.dim(axis); ++i) s.Return(x.At(axis, i));
}

void ConcatV2(Step& s) {
  const std::vector<Array> parts = s.Ins(0, s.num_inputs() - 1);
  s.Return(Concat(parts, s.Axis(s.num_inputs() - 1, parts[0])));
}

void ReturnPieces(Step& s, const Array& x, int axis, const Sizes& sizes) {
  int64_t begin = 0;
  for (const int64_t size : sizes) {
    s.Return(x.Slice(axis, begin, size));
    begin += size;
  }
  s.Require(begin == x.dim(axis));
}

void Split(Step& s) {
  const Array x = s.In(1);
  const int axis = s.Axis(0, x);
  const int count = std::max(s.node().num_outputs(), 1);
  ReturnPieces(s, x, axis, Sizes(count, x.dim(axis) / count));
}

void SplitV(Step& s) {
  const Array x = s.In(0);
  const int axis = s.Axis(2, x);
  Sizes sizes = s.Ints(1);
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 0;
  if (!s.Require(AreModest(sizes))) return;
  if (open != sizes.end())
    *open = x.dim(axis) - std::reduce(sizes.begin(), sizes.end());
  ReturnPieces(s, x, axis, sizes);
}

using Margins = std::vector<std::pair<int64_t, int64_t>>;

// Before and after each axis of `x`, as input 1 says.
Margins MarginsOf(Step& s, const Array& x) {
  const Sizes sizes = s.Ints(1, 2 * x.rank());
  Margins margins(x.rank());
  for (size_t axis = 0; axis < margins.size() && s.Require(AreModest(sizes));
       ++axis)
    margins[axis] = {sizes[2 * axis], sizes[2 * axis + 1]};
  return margins;
}

void Pad(Step& s) {
  Emitter& e = s.emitter();
  const Array x = s.In(0);
  const Array filler = s.num_inputs() > 2 ? s.In(2) : e.Number(x.type, 0);
  const Margins margins = MarginsOf(s, x);
  if (!s.Require(filler.rank() == 0)) return;
  Sizes shape = x.shape;
  for (int axis = 0; axis < x.rank(); ++axis)
    shape[axis] += margins[axis].first + margins[axis].second;
  const Array padded = e.Copy(filler.BroadcastTo(shape), x.varies());
  Array inside = padded;
  for (int axis = 0; axis < x.rank(); ++axis)
    inside = inside.Slice(axis, margins[axis].first, x.dim(axis));
  e.Assign(inside, x);
  s.Return(padded);
}

void MirrorPad(Step& s) {
  Array x = s.In(0);
  const Margins margins = MarginsOf(s, x);
  const int skip = s.Attr<std::string>("mode") == "REFLECT" ? 1 : 0;
  for (int axis = 0; axis < x.rank() && s.ok(); ++axis) {
    std::vector<Array> parts = {x};
    if (const int64_t before = margins[axis].first; before > 0)
      parts.insert(parts.begin(), x.Slice(axis, skip, before).Reverse(axis));
    if (const int64_t after = margins[axis].second; after > 0)
      parts.push_back(x.Reverse(axis).Slice(axis, skip, after));
    x = Concat(parts, axis);
  }
  s.Return(x);
}

// Column minus row, for the last two axes of `x`.
Array Offdiagonality(const Array& x) {
  return x.emitter->Iota(x.dim(-1)) - x.emitter->Iota(x.dim(-2)).Expand(1);
}

bool IsMainDiagonal(Step& s, int input) {
  const Sizes band = s.Ints(input);
  return s.Require(band == Sizes{0} || band == Sizes{0, 0},
                   "it is not the main diagonal");
}

Array WithDiagonal(const Array& matrix, const Array& diagonal) {
  Emitter& e = *matrix.emitter;
  const Array result = e.Copy(matrix, diagonal.varies());
  e.Emit(Opcode::kCopy, {result.Diagonal(), e.Fetch(diagonal)});
  return result;
}

void MatrixDiag(Step& s) {
  const Array diagonal = s.In(0);
  if (!IsMainDiagonal(s, 1) ||
      !s.Require(s.Int(2) == -1 && s.Int(3) == -1, "it names its size"))
    return;
  const Sizes shape = diagonal.Expand(-1, diagonal.dim(-1)).shape;
  s.Return(WithDiagonal(s.In(4).Reshape({}).BroadcastTo(shape), diagonal));
}

void MatrixBandPart(Step& s) {
  const Array x = s.In(0);
  const int64_t lower = s.Int(1);
  const int64_t upper = s.Int(2);
  if (!s.Require(lower <= x.dim(-2) && upper <= x.dim(-1) && x.rank() >= 2))
    return;
  const Array off = Offdiagonality(x);
  s.Return(Select((off >= (lower < 0 ? -x.dim(-2) : -lower)) &
                      (off <= (upper < 0 ? x.dim(-1) : upper)),
                  x, 0));
}

}  // namespace

void AddLayoutRules(Rules& rules) {
  rules.Add("Reshape", Reshape);
  rules.Add("ExpandDims", [](Step& s) {
    s.Return(s.In(0).Expand(NewAxis(s, s.Int(1), s.In(0))));
  });
  rules.Add("Squeeze", Squeeze);
  rules.Add({"Transpose", "ConjugateTranspose"}, Transpose);
  rules.Add("ReverseV2", ReverseV2);
  rules.Add("BroadcastTo",
            [](Step& s) { s.Return(s.In(0).BroadcastTo(s.Ints(1))); });
  rules.Add("Tile", Tile);
  rules.Add("Pack", [](Step& s) {
    const std::vector<Array> parts = s.Ins(0, s.num_inputs());
    s.Return(Stack(parts, NewAxis(s, s.Attr<int64_t>("axis"), parts[0])));
  });
  rules.Add("Unpack", Unpack);
  rules.Add("ConcatV2", ConcatV2);
  rules.Add("Split", Split);
  rules.Add("SplitV", SplitV);
  rules.Add({"Pad", "PadV2"}, Pad);
  rules.Add("MirrorPad", MirrorPad);
  rules.Add({"MatrixDiagV2", "MatrixDiagV3"}, MatrixDiag);
  rules.Add({"MatrixDiagPartV2", "MatrixDiagPartV3"}, [](Step& s) {
    if (IsMainDiagonal(s, 1)) s.Return(s.In(0).Diagonal());
  });
  rules.Add({"MatrixSetDiagV2", "MatrixSetDiagV3"}, [](Step& s) {
    if (IsMainDiagonal(s, 2)) s.Return(WithDiagonal(s.In(0), s.In(1)));
  });
  rules.Add("MatrixBandPart", MatrixBandPart);
}

}  // namespace hoist::compiler
