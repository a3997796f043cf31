#include "hoist/converters/common/rules.h"
#include "hoist/converters/strings/families.h"

namespace hoist {
namespace {

// A default has the shape of one of the table's values, or else that of the
// result. The table is not known here, so this goes by shapes alone.
bool HasOneDefault(const Conversion& c) {
  const Shape& keys = c.InputType(1).shape;
  const Shape& fallback = c.InputType(2).shape;
  if (keys.rank() == 0 || fallback.rank() == 0) return true;
  return fallback.rank() == 1 && keys.dim(0).known() &&
         fallback.dim(0).known() && keys.dim(0) != fallback.dim(0);
}

// A dense table takes only one axis of keys, each of which may be a vector. So
// the rows join the first axis, unless a row is certain to be a single key.
absl::Status ConvertFind(Conversion& c) {
  if (!HasOneDefault(c)) return c.Decline("it may have a default for each key");
  const Value shape = c.RowShape(1);
  const Value joined =
      c.Cast(c.Op("NotEqual", {c.Product(shape), 1}), DType::kInt32);
  const Value leading = c.Vector({c.rows(), c.Subvector(shape, 0, joined)});
  const Value keys = c.Reshape(
      c.Batched(1), c.Vector({c.Product(leading), c.Subvector(shape, joined)}));
  const Value values = c.Reuse({c.Uniform(0), keys, c.Uniform(2)});
  return c.Return(c.Reshape(values, c.Vector({leading, c.DimsOf(values, 1)})));
}

}  // namespace

void RegisterLookup(LiftingRegistry& registry) {
  registry.Add("LookupTableFindV2", ConvertFind,
               "the table is uniform, with one default for all keys");
}

}  // namespace hoist
