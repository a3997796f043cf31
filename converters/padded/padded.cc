#include "hoist/converters/padded/padded.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/graph/ir/status_macros.h"

namespace hoist {

std::vector<Padded> PaddedInputs(Lifting& c, int count) {
  std::vector<Padded> inputs(count);
  for (int i = 0; i < count; ++i) inputs[i] = c.PaddedInput(i);
  return inputs;
}

Padded::Side SideOf(const Lifting& c, int input, Padded& x, int axis) {
  return {&x, axis, c.InputType(input).shape.dim(axis)};
}

void AgreeAlong(Lifting& c, std::vector<Padded>& inputs, int axis) {
  std::vector<Padded::Side> sides(inputs.size());
  for (int i = 0; i < inputs.size(); ++i)
    sides[i] = SideOf(c, i, inputs[i], axis);
  Padded::Agree(c, sides);
}

void SetDense(Lifting& c, int input, Value value) {
  c.SetInput(input, Batched{value});
}

Padded FillInput(Lifting& c, int input, const Operand& filler) {
  const Padded x = KeepPadding(c, input);
  if (x.value()) SetDense(c, input, x.Filled(c, filler));
  return x;
}

Padded KeepPadding(Lifting& c, int input) {
  if (!c.IsPadded(input)) return Regular();
  const Padded x = c.PaddedInput(input);
  SetDense(c, input, x.value());
  return x;
}

Padded Reduced(const Lifting& c, const Padded& x,
               const std::vector<int64_t>& axes) {
  return Moved(x, [&](int axis) {
    if (std::ranges::binary_search(axes, axis)) return -1;
    if (c.Attr<bool>("keep_dims")) return axis;
    return axis - static_cast<int>(std::ranges::lower_bound(axes, axis) -
                                   axes.begin());
  });
}

absl::StatusOr<std::vector<Value>> DenseOutputs(Lifting& c) {
  HOIST_RETURN_IF_ERROR(c.status());
  HOIST_ASSIGN_OR_RETURN(const std::vector<Lifted> outputs, c.ConvertTensors());
  std::vector<Value> values;
  values.reserve(outputs.size());
  for (const Lifted& output : outputs)
    values.push_back(output.Is<Uniform>() ? c.Tile(output.value())
                                          : output.value());
  return values;
}

absl::Status ConvertDense(Lifting& c, const Padded& model) {
  HOIST_ASSIGN_OR_RETURN(const std::vector<Value> values, DenseOutputs(c));
  std::vector<Lifted> outputs;
  outputs.reserve(values.size());
  for (const Value value : values) outputs.emplace_back(model.WithValue(value));
  return c.ReturnLifted(std::move(outputs));
}

Value OwnPart(Builder& b, Value row, Value shape) {
  return b.Op("Slice", {row, b.Op("ZerosLike", {shape}), shape});
}

}  // namespace hoist
