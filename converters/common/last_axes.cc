#include "hoist/converters/common/last_axes.h"

#include "absl/strings/str_cat.h"
#include "hoist/converters/common/rules.h"

namespace hoist {

Value BatchedWithAxes(Conversion& c, int input, int axes) {
  if (c.InputRank(input) >= axes) return c.Batched(input);
  if (c.InputRank(input) >= 0)
    return c.Fail(absl::InvalidArgumentError("its input has too few axes"));
  return c.Checked(c.Batched(input),
                   c.Op("GreaterEqual", {c.RowRank(input), axes}),
                   absl::StrCat("The input of ", c.op(), " has too few axes."));
}

Converter OnLastAxes(int axes, int count) {
  return [axes, count](Conversion& c) {
    Operands inputs = {BatchedWithAxes(c, 0, axes)};
    for (int i = 1; i < c.num_inputs(); ++i)
      inputs.emplace_back(i < count ? c.Batched(i) : c.Uniform(i));
    return c.ReuseOp(inputs);
  };
}

Value RowsToColumns(Conversion& c, Value batched) {
  const Value last = c.Sub(c.RankOf(batched), 1);
  return c.Reshape(c.Transpose(batched, c.Vector({c.Range(1, last), 0, last})),
                   c.Vector({c.DimsOf(batched, 1, -1),
                             c.Mul(c.rows(), c.DimOf(batched, -1))}));
}

Value ColumnsToRows(Conversion& c, Value wide, Value k) {
  const Value split =
      c.Reshape(wide, c.Vector({c.DimsOf(wide, 0, -1), c.rows(), k}));
  return MoveToFront(c, split, c.Sub(c.RankOf(wide), 1));
}

}  // namespace hoist
