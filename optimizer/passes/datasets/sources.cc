#include "hoist/optimizer/passes/datasets/sources.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "hoist/graph/analysis/safety.h"

namespace hoist {
namespace {

// Sums and products of two such numbers fit.
constexpr int64_t kLargestNumber = int64_t{1} << 30;

Elements Position() { return {{DType::kInt64, Shape::Scalar()}}; }

std::optional<int64_t> SmallPositive(Value value) {
  const std::optional<int64_t> number = value.type().Int();
  return number > 0 && number < kLargestNumber ? number : std::nullopt;
}

// A distribution strategy shards a list of files in its own way.
bool SlicesTensors(const Node& source) {
  return source.Is("TensorSliceDataset") &&
         StageKindOf(source) == StageKind::kSource &&
         !source.Attr<bool>("is_files") && source.control_inputs.empty() &&
         std::ranges::all_of(source.inputs, [&](Value x) {
           return !IsHandle(x.dtype()) && x.rank() > 0 &&
                  (x == source.inputs[0] ||
                   x.shape().dim(0).SameAs(source.inputs[0].shape().dim(0)));
         });
}

Value LengthOf(Builder& b, const Node& slices) {
  return b.Element(
      b.Op("Shape", {slices.inputs[0]}, {{"out_type", DType::kInt64}}), 0);
}

Value RangeDataset(Builder& b, const Operand& start, Value stop, int64_t step,
                   const Node& model) {
  AttrMap attrs = AttrsFor(Position());
  attrs.Set("replicate_on_split", model.Attr<bool>("replicate_on_split"));
  return b.Op("RangeDataset", {start, stop, step}, attrs);
}

// Whether the function makes one batch of all `size` elements of a window.
bool BatchesWindow(const Graph* function, int64_t size) {
  if (function == nullptr || function->parameters.size() != 1 ||
      function->results.size() != 1)
    return false;
  const Node& batch = *SkipIdentities(function->results[0]).node();
  if (StageKindOf(batch) != StageKind::kBatch ||
      SkipIdentities(batch.inputs[0]) != function->parameters[0])
    return false;
  return ConstantNumber(batch.inputs[1]) == static_cast<double>(size);
}

}  // namespace

std::optional<Stream> WindowsAsGathers(Builder& b, const Node& stage) {
  const Node& window = *stage.inputs[0].node();
  if (!stage.Is("FlatMapDataset") || !window.Is("WindowDataset") ||
      window.num_inputs() != 5 || window.inputs[4].type().Int() != 1)
    return std::nullopt;
  const Node& source = *window.inputs[0].node();
  const auto size = SmallPositive(window.inputs[1]);
  const auto shift = SmallPositive(window.inputs[2]);
  const auto stride = SmallPositive(window.inputs[3]);
  if (!size || !shift || !stride || !SlicesTensors(source) ||
      source.num_inputs() != 1 ||
      !BatchesWindow(b.module().FindFunction(FunctionOf(stage).name), *size))
    return std::nullopt;
  const int64_t reach = (*size - 1) * *stride;
  Stream stream = Stream::Of(
      RangeDataset(b, 0, b.Sub(LengthOf(b, source), reach), *shift, source));
  stream.Append(
      [reach, step = *stride](Builder& row, const Values& start,
                              const Values& series) -> Values {
        const Value offsets =
            row.Op("Range", {row.Constant(0, DType::kInt64), reach + 1, step});
        return {row.Gather(series[0], row.Add(start[0], offsets))};
      },
      {source.inputs[0]});
  return stream;
}

std::optional<Slices> Slices::Of(Builder& b, Stream& stream, int64_t size,
                                 bool drops_remainder) {
  const Node& source = *stream.source.node();
  if (size >= kLargestNumber ||
      !b.module().costs().SlicesSource(size, /*needs_map=*/!stream.apply))
    return std::nullopt;
  Slices slices{.step = 1};
  Value start = b.Constant(0, DType::kInt64);
  if (SlicesTensors(source)) {
    slices.limit = LengthOf(b, source);
    stream.elements = Position();
    stream.Prepend(
        [](Builder& row, const Values& position, Values tensors) {
          for (Value& x : tensors) x = row.Gather(x, position[0]);
          return tensors;
        },
        {source.inputs.begin(), source.inputs.end()});
  } else {
    if (!source.Is("RangeDataset") || source.num_inputs() != 3 ||
        !source.control_inputs.empty() || stream.elements.size() != 1 ||
        stream.elements[0].dtype != DType::kInt64)
      return std::nullopt;
    const auto is_small = [](Value x) {
      const int64_t number = x.type().Int().value_or(-1);
      return number >= 0 && number < kLargestNumber * kLargestNumber;
    };
    const std::optional<int64_t> step = SmallPositive(source.inputs[2]);
    if (!step || !is_small(source.inputs[0]) ||
        (!is_small(source.inputs[1]) && !source.generated))
      return std::nullopt;
    start = source.inputs[0];
    slices = {.limit = source.inputs[1], .step = *step};
  }
  slices.span = slices.step * size;
  const int64_t missing = drops_remainder ? slices.span - slices.step : 0;
  slices.dataset =
      RangeDataset(b, start, b.Sub(slices.limit, missing), slices.span, source);
  return slices;
}

Value Slices::Positions(Builder& b, Value first, Value its_limit) const {
  return b.Op("Range",
              {first, b.Op("Minimum", {b.Add(first, span), its_limit}), step});
}

}  // namespace hoist
