#include "hoist/converters/common/ids.h"
#include "hoist/converters/common/last_axes.h"
#include "hoist/converters/common/rules.h"
#include "hoist/converters/segments/families.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

// One pass over the sparse matrix serves the dense ones of all rows.
Value TimesUniformSparse(Conversion& c) {
  const bool adjoint = c.Attr<bool>("adjoint_b");
  const Value dense = c.Batched(3);
  const Value product =
      c.Reuse({c.Uniform(0), c.Uniform(1), c.Uniform(2),
               adjoint ? FoldRows(c, dense) : RowsToColumns(c, dense)});
  return ColumnsToRows(c, product, c.DimOf(dense, adjoint ? 1 : 2));
}

// The sparse matrices become the blocks of one: below each other if they share
// the dense matrix, and otherwise along the diagonal.
Value TimesBatchedSparse(Conversion& c) {
  const int outer = c.Attr<bool>("adjoint_a") ? 1 : 0;
  const Value shape = c.Uniform(2);
  Operands indices;
  Operands sizes;
  for (int axis = 0; axis < 2; ++axis) {
    const Value ids = c.Gather(c.Input(0), axis, -1);
    const Value size = c.Element(shape, axis);
    if (axis == outer || c.IsBatched(3)) {
      indices.emplace_back(FoldIds(c, ids, c.IsBatched(0), size));
      sizes.emplace_back(c.Mul(c.Cast(c.rows(), DType::kInt64), size));
    } else {
      indices.emplace_back(c.IsBatched(0) ? ids : c.Tile(ids));
      sizes.emplace_back(size);
    }
  }
  Value dense = c.Input(3);
  if (c.IsBatched(3)) {
    dense = c.Attr<bool>("adjoint_b") ? RowsToColumns(c, dense)
                                      : FoldRows(c, dense);
  }
  const Value product =
      c.Reuse({FoldRows(c, c.Op("Pack", indices, {{"axis", -1}})),
               FoldRows(c, c.Batched(1)), c.Vector(sizes), dense});
  return SplitRows(c, product, c.Cast(c.Element(shape, outer), DType::kInt32));
}

absl::Status ConvertSparseDenseMatMul(Conversion& c) {
  return c.Return(c.IsBatched(0) || c.IsBatched(1) ? TimesBatchedSparse(c)
                                                   : TimesUniformSparse(c));
}

// The row becomes a first coordinate, which keeps the indices in order.
absl::Status ConvertSparseToDense(Conversion& c) {
  const DType dtype = c.InputType(0).dtype;
  // Indices of rank 0 and 1 are short for a matrix.
  const Value matrix = c.Subvector(c.Vector({c.RowShape(0), 1, 1}), 0, 2);
  const Value entries = c.Vector({c.rows(), c.Element(matrix, 0)});
  const Value row = c.BroadcastTo(c.Reshape(c.Cast(c.Range(0, c.rows()), dtype),
                                            c.Vector({c.rows(), 1, 1})),
                                  c.Vector({entries, 1}));
  const Value indices =
      c.Op("ConcatV2",
           {row, c.Reshape(c.Batched(0), c.Vector({c.rows(), matrix})), 2});
  // One value may stand for all.
  const Value values =
      c.IsBatched(2) ? RaiseRank(c, c.Input(2), c.Constant(2)) : c.Input(2);
  return c.ReuseOp({FoldRows(c, indices),
                    c.Cast(c.Vector({c.rows(), c.Uniform(1)}), dtype),
                    FoldRows(c, c.BroadcastTo(values, entries)), c.Uniform(3)});
}

}  // namespace

void RegisterSparseTensors(LiftingRegistry& registry) {
  registry.Add("SparseTensorDenseMatMul", ConvertSparseDenseMatMul,
               "`a_shape` is uniform");
  registry.Add("SparseToDense", ConvertSparseToDense,
               "`output_shape` and `default_value` are uniform");
}

}  // namespace hoist
