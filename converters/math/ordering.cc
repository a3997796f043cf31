#include <cstdint>

#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/math/families.h"

namespace hoist {
namespace {

absl::Status ConvertTopK(Conversion& c) {
  const Value k =
      c.op() == "TopK" ? c.Constant(c.Attr<int64_t>("k")) : c.Uniform(1);
  // The kernel wants the number of vectors to fit the index type as well.
  const DType wanted = c.OutputType(1).dtype;
  AttrMap attrs = {{"sorted", c.Attr<bool>("sorted")}};
  if (wanted == DType::kInt64) attrs.Set("index_type", wanted);
  const Value top = c.Op("TopKV2", {BatchedWithAxes(c, 0, 1), k}, attrs);
  return c.Return({top, c.Cast(top.output(1), wanted)});
}

absl::Status ConvertSearch(Conversion& c) {
  const Value values = c.Batched(1);
  if (!c.IsBatched(0)) {
    const Value found = c.Reuse({c.Uniform(0), RowsToColumns(c, values)});
    return c.Return(ColumnsToRows(c, found, c.DimOf(values, -1)));
  }
  const Value found = c.Reuse({FoldRows(c, c.Batched(0)), FoldRows(c, values)});
  return c.Return(UnfoldRows(c, found, values));
}

}  // namespace

void RegisterOrdering(LiftingRegistry& registry) {
  registry.Add("TopK", ConvertTopK);
  registry.Add("TopKV2", ConvertTopK, "`k` is uniform");
  registry.Add("NthElement", OnLastAxes(1), "`n` is uniform");
  registry.Add({"LowerBound", "UpperBound"}, ConvertSearch);
}

}  // namespace hoist
