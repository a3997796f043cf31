#include "hoist/converters/common/ids.h"

#include "hoist/vectorization/values/batch.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

Value SharedSize(Conversion& c, int input, int axis) {
  const Dim size = c.OutputType(0).shape.dim(axis);
  if (size.known()) return c.Constant(size.value(), DType::kInt32);
  return c.Cast(c.Reshape(c.Uniform(input), c.Vector({})), DType::kInt32);
}

Value FoldIds(Conversion& c, Value ids, bool batched, Value size) {
  const DType dtype =
      ids.dtype() == DType::kInt64 ? DType::kInt64 : DType::kInt32;
  ids = c.Cast(ids, dtype);
  size = c.Cast(size, dtype);
  const Value rows = c.Cast(c.rows(), dtype);
  const Value total = c.Mul(rows, size);
  // No row's offset brings these back into range.
  const Value stray = c.Select(c.Op("Less", {ids, 0}), c.Sub(-1, total), ids);
  const Value kept = c.Select(c.Op("Less", {ids, size}), stray, total);
  const Value rank = c.Add(c.RankOf(ids), batched ? 0 : 1);
  return c.Add(kept, RaiseRank(c, c.Mul(c.Range(0, rows), size), rank));
}

Value FoldIds(Conversion& c, int input, Value size) {
  return FoldIds(c, c.Input(input), c.IsBatched(input), size);
}

Value SplitRows(Conversion& c, Value folded, Value size) {
  return c.Reshape(folded, c.Vector({c.rows(), size, c.DimsOf(folded, 1)}));
}

}  // namespace hoist
