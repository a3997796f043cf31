#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/array/window.h"
#include "hoist/converters/common/rules.h"
#include "hoist/vectorization/values/batch.h"

namespace hoist {
namespace {

absl::Status ConvertGather(Conversion& c) {
  const int batch_dims = static_cast<int>(c.Attr<int64_t>("batch_dims"));
  // TensorFlow's kernel and its shape function disagree on what this means.
  if (batch_dims < 0) return c.Decline("its `batch_dims` is negative");
  Value axis =
      c.Cast(c.num_inputs() > 2 ? c.Uniform(2) : c.Constant(0), DType::kInt32);
  // The kernel takes axis 0 to mean the first axis that is not a batch axis.
  if (batch_dims > 0)
    axis = c.Select(c.Op("Equal", {axis, 0}), batch_dims, axis);
  const Value batched_axis = c.BatchedAxis(axis, c.InputRank(0));

  if (batch_dims > 0 || (c.IsBatched(0) && c.IsBatched(1))) {
    return c.Return(
        c.Gather(c.Batched(0), c.Batched(1), batched_axis, batch_dims + 1));
  }
  if (c.IsBatched(0))
    return c.Return(c.Gather(c.Batched(0), c.Uniform(1), batched_axis));
  const Value position =
      axis.type().Int() >= 0 ? axis : c.Op("FloorMod", {axis, c.RowRank(0)});
  return c.Return(GatherAlong(c, OperandOf(c, 0), c.Batched(1), position));
}

// The indices of a GatherNd or a scatter, each with its row's number in front.
// Kernels check each coordinate, so that no index can reach another row.
Value IndicesWithRows(Conversion& c, int input) {
  Value indices = c.Batched(input);
  if (indices.dtype() != DType::kInt64)
    indices = c.Cast(indices, DType::kInt32);
  const Value numbers = RaiseRank(
      c, c.Range(0, c.Cast(c.rows(), indices.dtype())), c.RankOf(indices));
  const Value column =
      c.BroadcastTo(numbers, c.Vector({c.DimsOf(indices, 0, -1), 1}));
  return c.Op("ConcatV2", {column, indices, -1});
}

absl::Status ConvertGatherNd(Conversion& c) {
  return c.ReuseOp(
      {c.Input(0), c.IsBatched(0) ? IndicesWithRows(c, 1) : c.Batched(1)});
}

absl::Status ConvertScatterNd(Conversion& c) {
  return c.ReuseOp({IndicesWithRows(c, 0), c.Batched(1),
                    c.Vector({c.rows(), c.Uniform(2)})});
}

absl::Status ConvertTensorScatter(Conversion& c) {
  return c.ReuseOp({c.Batched(0), IndicesWithRows(c, 1), c.Batched(2)});
}

// The rows become the first axis of the items that are stitched.
absl::Status ConvertDynamicStitch(Conversion& c) {
  const int count = c.num_inputs() / 2;
  Operands inputs;
  for (int i = 0; i < count; ++i) inputs.emplace_back(c.Uniform(i));
  for (int i = 0; i < count; ++i) {
    const Value data = c.Batched(count + i);
    const Value item = c.Add(c.RowRank(i), 1);
    inputs.emplace_back(c.Transpose(
        data, c.Vector({c.Range(1, item), 0, c.Range(item, c.RankOf(data))})));
  }
  return c.Return(MoveToFront(c, c.Reuse(inputs), 1));
}

absl::Status ConvertUnravelIndex(Conversion& c) {
  // The kernel rejects an empty list of indices.
  c.RequireRows();
  const Value indices = c.Batched(0);
  const Value flat = c.Reuse({c.Reshape(indices, {-1}), c.Uniform(1)});
  const Value shape = c.Vector({c.DimOf(flat, 0), c.ShapeOf(indices)});
  return c.Return(MoveToFront(c, c.Reshape(flat, shape), 1));
}

}  // namespace

void RegisterGathering(LiftingRegistry& registry) {
  registry.Add("Gather", ConvertGather);
  registry.Add("GatherV2", ConvertGather, "the axis is uniform");
  registry.Add("GatherNd", ConvertGatherNd);
  registry.Add("ScatterNd", ConvertScatterNd, "the shape is uniform");
  registry.Add(
      {"ScatterNdNonAliasingAdd", "TensorScatterAdd", "TensorScatterMax",
       "TensorScatterMin", "TensorScatterSub", "TensorScatterUpdate"},
      ConvertTensorScatter);
  registry.Add({"DynamicStitch", "ParallelDynamicStitch"}, ConvertDynamicStitch,
               "the indices are uniform");
  registry.Add("UnravelIndex", ConvertUnravelIndex, "`dims` is uniform");
}

}  // namespace hoist
