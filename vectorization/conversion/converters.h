#ifndef HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_
#define HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_

#include <initializer_list>
#include <string_view>

#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/conversion/registry.h"

namespace hoist {

using LiftingRegistry = Registry<LiftingConverter>;

// Converters, by what differs between rows in the inputs of a node.
struct Converters {
  // Adds to `form`, which is `padded` or `packed`, and to `sources`.
  void AddSource(LiftingRegistry& form, std::initializer_list<const char*> ops,
                 const LiftingConverter& converter,
                 std::string_view conditions = "") {
    form.Add(ops, converter, conditions);
    sources.Add(ops, converter, conditions);
  }

  // Only the elements of tensors.
  LiftingRegistry tensors;
  // A list or an optional.
  LiftingRegistry variants;
  // The size of a tensor. Where no value may be padded only `packed` is tried,
  // and otherwise first the form that the inputs have. A converter in `padded`
  // never sees a packed input, and one in `packed` packs what it needs.
  LiftingRegistry padded;
  LiftingRegistry packed;
  // Only elements, but they decide the size of the result. These are tried if
  // `tensors` has no converter for the op, or one that declines.
  LiftingRegistry sources;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_CONVERSION_CONVERTERS_H_
