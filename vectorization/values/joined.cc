#include "hoist/vectorization/values/joined.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

constexpr std::string_view kRowAttr = "_hoist_row";

// The innermost values of what `variants` hold.
Value Decode(Builder& b, Value variants, int ragged_rank, DType dtype) {
  return b
      .Op("RaggedTensorFromVariant", {variants},
          {{"input_ragged_rank", 0},
           {"output_ragged_rank", ragged_rank},
           {"Tvalues", dtype},
           {"Tsplits", DType::kInt64}})
      .output(ragged_rank);
}

Value Declared(Builder& b, Value items, const TensorType& type) {
  const Shape shape = WithoutSymbols(type).shape.Row().Batched(Dim());
  return b.Op("EnsureShape", {items}, {{"shape", shape}});
}

}  // namespace

Value Wrap(Builder& b, Value tensor) {
  return b.Op("RaggedTensorToVariant", {tensor},
              {{"batched_input", false}, {"Tsplits", DType::kInt64}});
}

Value Unwrap(Builder& b, Value variant, const TensorType& type) {
  return Declared(b, Decode(b, variant, 0, type.dtype), type);
}

Value WrappedBy(Value value) {
  const Node& node = *SkipIdentities(value).node();
  const bool wraps =
      node.Is("RaggedTensorToVariant") && node.num_inputs() == 1 &&
      !node.Attr<bool>("batched_input") && node.inputs[0].rank() > 0;
  return wraps ? node.inputs[0] : Value();
}

Value RowOfRagged(Builder& b, Value items, Value first, Value count) {
  const auto with = [&](Value head, int rest) {
    std::vector<Value> entries = {b.Cast(head, DType::kInt32)};
    entries.resize(std::max(items.rank(), 1), b.Constant(rest));
    return b.Op("Pack", entries);
  };
  return b.Op("Slice", {items, with(first, 0), with(count, -1)},
              {{std::string(kRowAttr), true}});
}

bool IsRowOfRagged(const Node& node) {
  return node.Is("Slice") && node.generated && node.attrs.Get<bool>(kRowAttr);
}

void UnmarkRowOfRagged(Node& node) { node.attrs.Erase(kRowAttr); }

Value ItemsOfRagged(Builder& b, Value items, Value first, Value count) {
  const Value start = b.Op("Min", {first, 0});
  return b.Subvector(items, start, b.Add(start, b.Op("Sum", {count, 0})));
}

Value WrapRows(Builder& b, Value items, Value lengths) {
  return b.Op("RaggedTensorToVariant",
              {b.Cast(Splits(b, lengths), DType::kInt64), items},
              {{"batched_input", true}});
}

// Of no variants, the kernel makes a vector.
Value UnwrapRows(Builder& b, Value variants, const TensorType& type) {
  const Value items = Decode(b, variants, 1, type.dtype);
  const Shape item = type.shape.Row();
  if (item.rank() == 0 || !item.IsFullyKnown()) return Declared(b, items, type);
  return b.Reshape(items,
                   b.Vector({b.DimOf(items, 0), *KnownValues(item.dims())}));
}

}  // namespace hoist
