// Ops that rearrange, repeat or join whole tensors.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

void KeepElements(ShapeContext& c) {
  if (c.Type(0).elements) c.SetElements(*c.Type(0).elements);
}

// For a result that is its first `count` inputs, one after the other.
void ChainElements(ShapeContext& c, int count) {
  Dims chained;
  for (int i = 0; i < count; ++i) {
    const std::optional<Dims> elements = c.Elements(i);
    if (!elements || chained.size() > kMaxKnownElements) return;
    chained.insert(chained.end(), elements->begin(), elements->end());
  }
  c.SetElements(std::move(chained));
}

void Reshape(ShapeContext& c) {
  std::optional<Dims> sizes = c.Elements(1);
  if (!sizes) return;
  if (const auto wildcard = std::ranges::find(*sizes, Dim(-1));
      wildcard != sizes->end()) {
    *wildcard = 1;
    *wildcard =
        c.In(0).has_rank() ? DivideProducts(c.In(0).dims(), *sizes) : Dim();
  }
  c.Set(*std::move(sizes));
  KeepElements(c);
}

void ExpandDims(ShapeContext& c) {
  if (!c.In(0).has_rank()) return;
  const Shape result = Shape::OfRank(c.In(0).rank() + 1);
  const std::optional<int64_t> axis = c.Int(1);
  const std::optional<int> index = axis ? result.Axis(*axis) : std::nullopt;
  if (!index) return c.Set(result);
  Dims dims = c.In(0).dims();
  dims.insert(dims.begin() + *index, 1);
  c.Set(std::move(dims));
  KeepElements(c);
}

void Squeeze(ShapeContext& c) {
  const Shape& shape = c.In(0);
  const auto axes = c.Attr<std::vector<int64_t>>("squeeze_dims");
  if (!shape.has_rank() || (axes.empty() && !shape.IsFullyKnown())) return;
  Dims dims;
  for (int i = 0; i < shape.rank(); ++i) {
    const auto names_it = [&](int64_t axis) { return shape.Axis(axis) == i; };
    if (axes.empty() ? shape.dim(i) != 1 : std::ranges::none_of(axes, names_it))
      dims.push_back(shape.dim(i));
  }
  c.Set(std::move(dims));
  KeepElements(c);
}

void Transpose(ShapeContext& c) {
  std::optional<Dims> dims = c.Elements(1);
  if (!dims) return c.Set(Shape::OfRank(c.In(0).rank()));
  for (Dim& dim : *dims) dim = dim.known() ? c.In(0).dim(dim.value()) : Dim();
  c.Set(*std::move(dims));
}

void BroadcastTo(ShapeContext& c) { c.Set(c.ShapeFrom(1)); }

void Tile(ShapeContext& c) {
  std::optional<Dims> dims = c.Elements(1);
  if (!dims) return c.Set(Shape::OfRank(c.In(0).rank()));
  for (int i = 0; i < dims->size(); ++i)
    (*dims)[i] = (*dims)[i] * c.In(0).dim(i);
  c.Set(*std::move(dims));
}

void Pack(ShapeContext& c) {
  Shape item;
  for (int i = 0; i < c.num_inputs(); ++i) item = Merge(item, c.In(i));
  if (!item.has_rank()) return;
  const std::optional<int> axis =
      Shape::OfRank(item.rank() + 1).Axis(c.Attr<int64_t>("axis"));
  if (!axis) return;
  Dims dims = item.dims();
  dims.insert(dims.begin() + *axis, c.num_inputs());
  c.Set(std::move(dims));
  if (axis == 0) ChainElements(c, c.num_inputs());
}

void Unpack(ShapeContext& c) {
  const std::optional<int> axis = c.In(0).Axis(c.Attr<int64_t>("axis"));
  if (!axis) return;
  Dims dims = c.In(0).dims();
  dims.erase(dims.begin() + *axis);
  c.SetAll(Shape(dims));
  if (!dims.empty() || c.In(0).dim(0) != c.num_outputs() || !c.Type(0).elements)
    return;
  for (int i = 0; i < c.num_outputs(); ++i) {
    TensorType type{c.Type(0).dtype, Shape::Scalar()};
    SetElements(type, {c.Element(0, i)});
    c.SetType(i, std::move(type));
  }
}

void Concat(ShapeContext& c) {
  const bool axis_is_first = c.node().Is("Concat");
  const int first = axis_is_first ? 1 : 0;
  const int count = c.num_inputs() - 1;
  Shape shape;
  for (int i = 0; i < count; ++i) shape = Merge(shape, c.In(first + i));
  const std::optional<int64_t> axis = c.Int(axis_is_first ? 0 : count);
  const std::optional<int> index = axis ? shape.Axis(*axis) : std::nullopt;
  if (!index)
    return c.Set(shape.rank() > 0 ? Shape::OfRank(shape.rank()) : Shape());
  Dims dims = shape.dims();
  dims[*index] = 0;
  for (int i = 0; i < count; ++i)
    dims[*index] = dims[*index] + c.In(first + i).dim(*index);
  c.Set(std::move(dims));
  if (index == 0 && !axis_is_first) ChainElements(c, count);
}

// Where each input of a concatenation starts.
void ConcatOffset(ShapeContext& c) {
  Shape vector;
  for (int i = 1; i < c.num_inputs(); ++i) vector = Merge(vector, c.In(i));
  c.SetAll(vector);
  const Shape result = Shape::OfRank(vector.dim(0).value());
  const std::optional<int> axis =
      c.Int(0) ? result.Axis(*c.Int(0)) : std::nullopt;
  if (!axis || vector.rank() != 1) return;
  Dims offset(result.rank(), 0);
  for (int i = 0; i < c.num_outputs(); ++i) {
    TensorType type{c.Type(1).dtype, vector};
    SetElements(type, offset);
    c.SetType(i, std::move(type));
    offset[*axis] = offset[*axis] + c.Element(i + 1, *axis);
  }
}

// Output i is the input `value`, with `size_of(i, size of the axis)` along it.
template <typename SizeOf>
void SplitAlong(ShapeContext& c, int value, int axis_input, SizeOf size_of) {
  const Shape& shape = c.In(value);
  const std::optional<int64_t> axis = c.Int(axis_input);
  const std::optional<int> index = axis ? shape.Axis(*axis) : std::nullopt;
  if (!index) return c.SetAll(Shape::OfRank(shape.rank()));
  Dims dims = shape.dims();
  for (int i = 0; i < c.num_outputs(); ++i) {
    dims[*index] = size_of(i, shape.dim(*index));
    c.Set(i, Shape(dims));
  }
}

void Split(ShapeContext& c) {
  SplitAlong(c, 1, 0, [&](int, Dim whole) { return whole / c.num_outputs(); });
}

void SplitV(ShapeContext& c) {
  SplitAlong(c, 0, 2, [&](int output, Dim rest) {
    if (c.Element(1, output) != -1) return c.Element(1, output);
    for (int i = 0; i < c.num_outputs(); ++i) {
      if (i != output) rest = rest - c.Element(1, i);
    }
    return rest;
  });
}

void Bitcast(ShapeContext& c) {
  const int from = ByteSize(c.Type(0).dtype);
  const int to = ByteSize(c.Attr<DType>("type"));
  if (from == 0 || to == 0) return;
  if (from == to) return c.Set(c.In(0));
  if (!c.In(0).has_rank()) return;
  c.Set(from > to ? Concatenate({c.In(0).dims(), {from / to}})
                  : Subrange(c.In(0).dims(), 0, -1));
}

void InvertPermutation(ShapeContext& c) {
  c.Set(c.In(0));
  const auto permutation = c.Ints(0);
  if (!permutation) return;
  Dims inverse(permutation->size());
  for (int i = 0; i < inverse.size(); ++i) {
    if ((*permutation)[i] < 0 || (*permutation)[i] >= std::ssize(inverse))
      return;
    inverse[(*permutation)[i]] = i;
  }
  c.SetElements(std::move(inverse));
}

// Gradients of reductions compute shapes with this.
void DynamicStitch(ShapeContext& c) {
  const int count = c.num_inputs() / 2;
  const int index_rank = c.In(0).rank();
  if (index_rank < 0 || c.In(count).rank() < index_rank) return;
  const Dims item = Subrange(c.In(count).dims(), index_rank);
  c.Set(Concatenate({{Dim()}, item}));
  Dims elements;
  for (int i = 0; i < count; ++i) {
    const auto indices = c.Ints(i);
    if (!indices) return;
    for (int k = 0; k < indices->size(); ++k) {
      const int64_t index = (*indices)[k];
      if (index < 0 || index >= kMaxKnownElements) return;
      if (index >= std::ssize(elements)) elements.resize(index + 1);
      elements[index] = c.Element(count + i, k);
    }
  }
  c.Set(Concatenate({{std::ssize(elements)}, item}));
  if (item.empty()) c.SetElements(std::move(elements));
}

}  // namespace

void AddLayoutRules(ShapeRules& rules) {
  rules.Add("Reshape", Reshape);
  rules.Add("ExpandDims", ExpandDims);
  rules.Add("Squeeze", Squeeze);
  rules.Add({"Transpose", "ConjugateTranspose"}, Transpose);
  rules.Add("Bitcast", Bitcast);
  rules.Add("BroadcastTo", BroadcastTo);
  rules.Add("Tile", Tile);
  rules.Add("Pack", Pack);
  rules.Add("Unpack", Unpack);
  rules.Add({"Concat", "ConcatV2"}, Concat);
  rules.Add("ConcatOffset", ConcatOffset);
  rules.Add("Split", Split);
  rules.Add("SplitV", SplitV);
  rules.Add("InvertPermutation", InvertPermutation);
  rules.Add({"DynamicStitch", "ParallelDynamicStitch"}, DynamicStitch);
}

}  // namespace hoist
