#include <cstdint>

#include "hoist/converters/array/families.h"
#include "hoist/converters/common.h"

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
  // The rows come out where the indices go in.
  const Value position =
      axis.type().Int() >= 0 ? axis : c.Op("FloorMod", {axis, c.RowRank(0)});
  return c.Return(
      MoveToFront(c, c.Gather(c.Uniform(0), c.Batched(1), axis), position));
}

}  // namespace

void RegisterGathering(ConverterRegistry& registry) {
  registry.Add("Gather", ConvertGather);
  registry.Add("GatherV2", ConvertGather, "the axis is uniform");
}

}  // namespace hoist
