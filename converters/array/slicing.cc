#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common.h"
#include "hoist/graph/strided_slice.h"

namespace hoist {
namespace {

absl::Status ConvertSlice(Conversion& c) {
  return c.ReuseOp({c.Batched(0), c.Vector({0, c.Uniform(1)}),
                    c.Vector({-1, c.Uniform(2)})});
}

absl::Status ConvertStridedSlice(Conversion& c) {
  const auto prepend = [&](int64_t first, int input) {
    return c.Vector({first, c.Uniform(input)});
  };
  return c.ReuseOp(
      {c.Batched(0), prepend(0, 1), prepend(0, 2), prepend(1, 3)},
      SliceMasks::FromAttrs(c.attrs()).WithLeadingAxis().ToAttrs());
}

}  // namespace

void RegisterSlicing(ConverterRegistry& registry) {
  registry.Add("Slice", ConvertSlice, "`begin` and `size` are uniform");
  registry.Add("StridedSlice", ConvertStridedSlice,
               "`begin`, `end` and `strides` are uniform");
}

}  // namespace hoist
