#include "hoist/converters/packed/packed.h"

#include <utility>
#include <vector>

namespace hoist {

Packed PackedInput(Lifting& c, int input) {
  if (!c.input(input).Is<Packed>())
    c.Fail(absl::UnimplementedError(kMixesItems));
  return c.input(input).As<Packed>();
}

Packed AsPacked(Lifting& c, int input) {
  return c.input(input).Is<Packed>() ? PackedInput(c, input)
                                     : Packed::OfRows(c, c.Batched(input));
}

absl::Status ReturnLike(Lifting& c, const Packed& model, Value result) {
  std::vector<Lifted> outputs;
  for (const Value output : result.outputs())
    outputs.emplace_back(model.WithValue(output));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertItemwise(Lifting& c) {
  const Packed x = PackedInput(c, 0);
  Operands inputs = {x.value()};
  for (int i = 1; i < c.num_inputs(); ++i) inputs.emplace_back(c.Uniform(i));
  return ReturnLike(c, x, c.Reuse(inputs));
}

}  // namespace hoist
