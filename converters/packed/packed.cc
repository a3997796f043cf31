#include "hoist/converters/packed/packed.h"

#include <utility>
#include <vector>

namespace hoist {

absl::Status ReturnLike(Lifting& c, const Packed& model, Value result) {
  std::vector<Lifted> outputs;
  for (const Value output : result.outputs())
    outputs.emplace_back(model.WithValue(output));
  return c.ReturnLifted(std::move(outputs));
}

absl::Status ConvertItemwise(Lifting& c, int first, int count) {
  const Packed x = c.PackedInput(first);
  Operands inputs;
  for (int i = 0; i < c.num_inputs(); ++i) {
    inputs.emplace_back(i == first ? x.value()
                        : i > first && i < first + count
                            ? ItemsLike(c, i, first, x)
                            : c.Uniform(i));
  }
  return ReturnLike(c, x, c.Reuse(inputs));
}

Value Largest(Builder& b, const Packed& owners, Value items, int64_t least) {
  return b.Op("Maximum",
              {b.Op("UnsortedSegmentMax",
                    {items, owners.owners(), b.DimOf(owners.lengths(), 0)}),
               least});
}

}  // namespace hoist
