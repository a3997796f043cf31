// Text, parsing and lookup tables.

#include <vector>

#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

Shape Extended(const Shape& outer, const Shape& inner) {
  if (!outer.has_rank() || !inner.has_rank()) return {};
  return Shape(Concatenate({outer.dims(), inner.dims()}));
}

void DecodeRaw(ShapeContext& c) { c.Set(Extended(c.In(0), Shape::OfRank(1))); }

void DecodePaddedRaw(ShapeContext& c) {
  const Dim length = c.Element(1) / ByteSize(c.Attr<DType>("out_type"));
  c.Set(Extended(c.In(0), Shape::Vector(length)));
}

// The dense features come after three outputs for each sparse one.
void ParseExample(ShapeContext& c) {
  const int sparse =
      static_cast<int>(c.Attr<std::vector<DType>>("sparse_types").size());
  int output = 3 * sparse;
  for (const Shape& shape : c.Attr<std::vector<Shape>>("dense_shapes"))
    c.Set(output++, Extended(c.In(0), shape));
  // Ragged features follow: their values, and then their splits.
  const int ragged = (c.num_outputs() - output) / 2;
  for (int i = 0; i < ragged; ++i) {
    c.Set(output + i, Shape::OfRank(1));
    c.Set(output + ragged + i, Shape::Vector(c.In(0).dim(0) + 1));
  }
  if (!c.In(0).has_rank()) return;
  for (int i = 0; i < sparse; ++i) {
    const int rank = c.In(0).rank() + 1;
    c.Set(i, Shape(Dims{Dim(), rank}));
    c.Set(sparse + i, Shape::OfRank(1));
    TensorType shape{DType::kInt64, Shape::Vector(rank)};
    SetElements(shape, Concatenate({c.In(0).dims(), {Dim()}}));
    c.SetType(2 * sparse + i, shape);
  }
}

void Fingerprint(ShapeContext& c) {
  constexpr int kFarmHashBytes = 8;  // There is no other method.
  c.Set(Dims{c.In(0).dim(0), kFarmHashBytes});
}

void StringSplit(ShapeContext& c) {
  c.Set(0, Shape(Dims{Dim(), 2}));
  c.Set(1, Shape::OfRank(1));
  TensorType dense_shape{DType::kInt64, Shape::Vector(2)};
  SetElements(dense_shape, {c.In(0).dim(0), Dim()});
  c.SetType(2, dense_shape);
}

void UnicodeDecode(ShapeContext& c) {
  c.SetAll(Shape::OfRank(1));
  c.Set(0, Shape::Vector(c.In(0).NumElements() + 1));
}

// In a dense table, a key may take up the last axis. It cannot where that would
// leave no axis, unless it has one element.
void LookupTableFind(ShapeContext& c) {
  const Shape& keys = c.In(1);
  if (keys.rank() == 0) c.Set(c.In(2));
  if (keys.rank() == 1 && keys.dim(0) != 1 && c.In(2).rank() == 0) c.Set(keys);
}

}  // namespace

void AddStringRules(ShapeRules& rules) {
  rules.Add("DecodeRaw", DecodeRaw);
  rules.Add("DecodePaddedRaw", DecodePaddedRaw);
  rules.Add({"ParseExample", "ParseExampleV2", "ParseSingleExample"},
            ParseExample);
  rules.Add("Fingerprint", Fingerprint);

  rules.Add({"StringSplit", "StringSplitV2"}, StringSplit);
  rules.Add({"UnicodeDecode", "UnicodeDecodeWithOffsets"}, UnicodeDecode);
  rules.Add("UnicodeEncode",
            [](ShapeContext& c) { c.Set(Shape::Vector(c.In(1).dim(0) - 1)); });
  rules.Add("LookupTableFindV2", LookupTableFind);
}

}  // namespace hoist
