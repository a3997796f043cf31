#include "hoist/converters/padded/padded.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

int FirstPaddedInput(const Lifting& c) {
  return static_cast<int>(
      std::ranges::find_if(c.inputs(), &Lifted::Is<Padded>) -
      c.inputs().begin());
}

Padded PaddedAlong(Lifting& c, int input, int axis) {
  if (!c.IsPadded(input))
    return {c.Batched(input), c.Tile(c.Element(c.RowShape(input), axis)), axis};
  const Padded padded = c.PaddedInput(input);
  if (padded.axis() != axis) c.Fail(absl::UnimplementedError(kOneAxisOnly));
  return padded;
}

int VaryingAxis(Lifting& c) {
  const Dims& dims = c.OutputType(0).shape.dims();
  const auto varies = [&](Dim size) { return !c.sizes().Has(size); };
  if (std::ranges::count_if(dims, varies) == 1)
    return static_cast<int>(std::ranges::find_if(dims, varies) - dims.begin());
  c.Fail(
      absl::UnimplementedError("it is not known along which one axis its "
                               "result differs in size between rows"));
  return 0;
}

void SetDense(Lifting& c, int input, Value value) {
  c.SetInput(input, Batched{value});
}

void FillInput(Lifting& c, int input, const Operand& filler) {
  SetDense(c, input, c.PaddedInput(input).Filled(c, filler));
}

absl::StatusOr<std::vector<Lifted>> DenseOutputs(Lifting& c) {
  HOIST_RETURN_IF_ERROR(c.status());
  if (std::ranges::any_of(c.inputs(), &Lifted::Is<Padded>))
    return c.Decline(kOneAxisOnly);
  return c.ConvertTensors();
}

absl::Status ConvertDense(Lifting& c, Value lengths, int axis) {
  HOIST_ASSIGN_OR_RETURN(std::vector<Lifted> outputs, DenseOutputs(c));
  for (Lifted& output : outputs) {
    if (lengths) output = Padded{output.value(), lengths, axis};
  }
  return c.ReturnLifted(std::move(outputs));
}

}  // namespace hoist
