// Optionals, and the arithmetic that gradients do on them and on lists.

#include <algorithm>
#include <vector>

#include "hoist/converters/control_flow/families.h"
#include "hoist/graph/type_lattice.h"
#include "hoist/vectorization/conversion_state.h"

namespace hoist {
namespace {

// An optional that differs by row is held as its content is.
absl::Status ConvertOptional(Conversion& c) {
  if (c.num_inputs() != 1 || c.num_outputs() != 1)
    return c.Decline("its optional holds more than one tensor");
  return ReturnLifted(c, c.state().inputs);
}

// ZerosLike and StopGradient work on whatever holds the items.
absl::Status ConvertItemWise(Conversion& c) {
  Lifted result = c.state().inputs[0];
  result.value = c.Reuse({result.value});
  return ReturnLifted(c, {result});
}

absl::Status ConvertAddN(Conversion& c) {
  const std::vector<Form> forms = FormsOf(c.state().inputs);
  const Form form = std::ranges::max(forms);
  Batch batch = BatchOf(c);
  std::vector<Value> terms;
  Lifted sum;
  Value capacity = c.Constant(0);
  for (int i = 0; i < c.num_inputs(); ++i) {
    sum =
        batch.Widen(c.state().inputs[i], c.InputType(i), c.OutputType(0), form);
    terms.push_back(sum.value);
    if (form == Form::kPadded)
      capacity = c.Op("Maximum", {capacity, c.DimOf(sum.value, 1)});
  }
  for (Value& term : terms)
    term = form == Form::kPadded ? batch.Grow(term, capacity) : term;
  sum.value = c.Reuse(terms);
  return ReturnLifted(c, {sum});
}

}  // namespace

void RegisterOptionals(ConverterRegistry& registry) {
  registry.Add({"OptionalFromValue", "OptionalGetValue"}, ConvertOptional,
               "the optional holds one tensor");
}

void RegisterVariantArithmetic(ConverterRegistry& variants) {
  variants.Add("AddN", ConvertAddN);
  variants.Add({"StopGradient", "ZerosLike"}, ConvertItemWise);
}

}  // namespace hoist
