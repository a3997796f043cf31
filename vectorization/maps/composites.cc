#include "hoist/vectorization/maps/composites.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "hoist/vectorization/values/joined.h"
#include "hoist/vectorization/values/packed.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

bool IsRagged(const Node& encoder) {
  return encoder.Is("RaggedTensorToVariant");
}

// `levels` is how many more the decoder gives than the encoder takes.
bool MatchAsRagged(const Node& encoder, const Node& decoder, int levels) {
  if (!decoder.Is("RaggedTensorFromVariant") || encoder.inputs.empty())
    return false;
  const int rank = encoder.num_inputs() - 1;
  const auto declared = decoder.Attr<int64_t>("input_ragged_rank");
  return decoder.num_outputs() == rank + levels + 1 &&
         (declared == -1 || declared == rank + std::min(levels, 0)) &&
         decoder.types.back().dtype == encoder.inputs.back().dtype() &&
         decoder.Attr<DType>("Tsplits") == encoder.Attr<DType>("Tsplits") &&
         encoder.inputs.back().rank() > 0;
}

int64_t SparseRank(const Node& encoder) {
  return Merge(encoder.inputs[0].shape().dim(1),
               encoder.inputs[2].shape().dim(0))
      .value();
}

bool MatchAsSparse(const Node& encoder, const Node& decoder) {
  return decoder.Is("DeserializeSparse") && encoder.num_inputs() == 3 &&
         decoder.num_outputs() == 3 &&
         decoder.types[1].dtype == encoder.inputs[1].dtype() &&
         SparseRank(encoder) > 0;
}

Values ReadRaggedRow(Builder& b, const Values& inputs, Value index) {
  Value first = b.Gather(inputs[0], index);
  Value limit = b.Gather(inputs[0], b.Add(index, 1));
  Values outputs;
  for (int level = 1; level + 1 < inputs.size(); ++level) {
    const Value splits = b.Reshape(inputs[level], {-1});
    // Neighbours share a split.
    const Value count = b.Add(b.Sub(limit, first), 1);
    const Value own =
        b.Op("Slice", {splits, b.Vector({first}), b.Vector({count})});
    first = b.Gather(splits, first);
    limit = b.Gather(splits, limit);
    outputs.push_back(b.Sub(own, first));
  }
  outputs.push_back(RowOfRagged(b, inputs.back(), first, b.Sub(limit, first)));
  return outputs;
}

Values ReadSparseRow(Builder& b, const Values& inputs, int64_t rank,
                     Value index) {
  const Value values = b.Reshape(inputs[1], {-1});
  const Value indices =
      b.Reshape(inputs[0], b.Vector({b.DimOf(values, 0), rank}));
  const Value shape = b.Reshape(inputs[2], {rank});
  Value owners = b.Gather(indices, 0, 1);
  owners =
      CheckedAll(b, owners, b.Op("GreaterEqual", {Differences(b, owners), 0}),
                 "The indices of a sparse tensor are out of order.");
  const Value rows = b.Cast(b.Element(shape, 0), DType::kInt32);
  const Value counts = Packed::OfOwners(b, rows, owners).lengths();
  const Value first = b.Gather(Starts(b, counts), index);
  const Value count = b.Gather(counts, index);
  const Value own_values = RowOfRagged(b, values, first, count);
  // One run after the other, so that both are known to have one length.
  const Value own_indices =
      RowOfRagged(b, ColumnsFrom(b, indices, 1), first, b.DimOf(own_values, 0));
  return {own_indices, own_values, b.Subvector(shape, 1)};
}

}  // namespace

bool HandlesAllRows(const Node& node) {
  const bool decodes =
      node.Is("RaggedTensorFromVariant") || node.Is("DeserializeSparse");
  return node.Is("SerializeManySparse") ||
         (IsRagged(node) && node.Attr<bool>("batched_input")) ||
         (decodes && node.num_inputs() == 1 &&
          node.inputs[0].node()->Is("TensorListStack"));
}

bool DecodesRowOf(const Node& encoder, const Node& decoder) {
  if (encoder.is_named || decoder.is_named) return false;
  if (IsRagged(encoder)) {
    return encoder.Attr<bool>("batched_input") && encoder.num_inputs() > 1 &&
           MatchAsRagged(encoder, decoder, -1);
  }
  return encoder.Is("SerializeManySparse") && MatchAsSparse(encoder, decoder) &&
         SparseRank(encoder) > 1;
}

Values ReadRow(Builder& b, const Node& encoder, const Values& inputs,
               Value index) {
  return IsRagged(encoder)
             ? ReadRaggedRow(b, inputs, index)
             : ReadSparseRow(b, inputs, SparseRank(encoder), index);
}

Value ShapeOfEncoded(Builder& b, const Node& encoder) {
  if (IsRagged(encoder))
    return b.Vector({b.Sub(b.DimOf(encoder.inputs[0], 0), 1)});
  constexpr int kComponents = 3;
  return b.Vector(
      {b.Cast(b.Element(encoder.inputs[2], 0), DType::kInt32), kComponents});
}

bool DecodesStackOf(const Node& encoder, const Node& decoder) {
  if (encoder.is_named || decoder.is_named) return false;
  if (IsRagged(encoder)) {
    return !encoder.Attr<bool>("batched_input") &&
           MatchAsRagged(encoder, decoder, 1);
  }
  return encoder.Is("SerializeSparse") && MatchAsSparse(encoder, decoder);
}

// Both start with the row's length.
Values PartsOfRow(Builder& b, const Node& encoder) {
  Values parts;
  if (IsRagged(encoder)) {
    for (const Value input : encoder.inputs) {
      const Value items = input == encoder.inputs.back()
                              ? input
                              : Differences(b, b.Reshape(input, {-1}));
      if (parts.empty()) parts.push_back(b.DimOf(items, 0));
      parts.push_back(Wrap(b, items));
    }
    return parts;
  }
  const int64_t rank = SparseRank(encoder);
  const Value values = b.Reshape(encoder.inputs[1], {-1});
  return {b.DimOf(values, 0),
          Wrap(b, b.Op("EnsureShape", {encoder.inputs[0]},
                       {{"shape", Shape(Dims{Dim(), rank})}})),
          Wrap(b, values), b.Reshape(encoder.inputs[2], {rank})};
}

Shape DeclaredShapeOf(Value part) {
  const Value wrapped = WrappedBy(part);
  return wrapped ? wrapped.shape().Row() : part.shape();
}

Values AssembleRagged(Builder& b, Values parts, DType splits) {
  for (int level = 0; level + 1 < parts.size(); ++level)
    parts[level] = Splits(b, b.Cast(parts[level], splits));
  return parts;
}

Values AssembleSparse(Builder& b, const Values& parts) {
  const Value owners =
      b.Cast(Packed::OfLengths(b, parts[0]).owners(), DType::kInt64);
  const Value largest = b.Op("Maximum", {b.Op("Max", {parts[3], 0}), 0});
  return {b.Op("ConcatV2", {Column(b, owners), parts[1], 1}), parts[2],
          b.Vector({b.DimOf(parts[0], 0), largest})};
}

Values Assemble(Builder& b, const Node& decoder, const Values& parts) {
  return decoder.Is("RaggedTensorFromVariant")
             ? AssembleRagged(b, parts, decoder.Attr<DType>("Tsplits"))
             : AssembleSparse(b, parts);
}

}  // namespace hoist
