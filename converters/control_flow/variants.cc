// Optionals, and the arithmetic that gradients do on them and on lists.

#include <algorithm>
#include <vector>

#include "hoist/converters/control_flow/families.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// An optional that differs by row is held as its content is.
absl::Status ConvertOptional(Lifting& c) {
  if (c.num_inputs() != 1 || c.num_outputs() != 1)
    return c.Decline("its optional holds more than one tensor");
  return c.ReturnLifted({c.input(0)});
}

// ZerosLike and StopGradient work on whatever holds the items.
absl::Status ConvertItemWise(Lifting& c) {
  return c.ReturnLifted({c.input(0).WithValue(c.Reuse({c.Input(0)}))});
}

absl::Status ConvertAddN(Lifting& c) {
  const std::vector<Form> forms = FormsOf(c.inputs());
  const Form form = std::ranges::max(forms);
  Batch batch = c.batch();
  std::vector<Value> terms;
  Lifted sum;
  Value capacity = c.Constant(0);
  for (int i = 0; i < c.num_inputs(); ++i) {
    sum = batch.Widen(c.input(i), c.InputType(i), c.OutputType(0), form);
    terms.push_back(sum.value());
    if (sum.Is<Padded>())
      capacity = c.Op("Maximum", {capacity, sum.As<Padded>().Capacity(c)});
  }
  for (Value& term : terms)
    term = sum.Is<Padded>() ? Grow(c, term, capacity) : term;
  return c.ReturnLifted({sum.WithValue(c.Reuse(terms))});
}

}  // namespace

void RegisterOptionals(LiftingRegistry& registry) {
  registry.Add({"OptionalFromValue", "OptionalGetValue"}, ConvertOptional,
               "the optional holds one tensor");
}

void RegisterVariantArithmetic(LiftingRegistry& variants) {
  variants.Add("AddN", ConvertAddN);
  variants.Add({"StopGradient", "ZerosLike"}, ConvertItemWise);
}

}  // namespace hoist
