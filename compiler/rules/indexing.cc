// Gathers, scatters and searches.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hoist/compiler/rules/rules.h"

namespace hoist::compiler {
namespace {

Array InCells(const Array& steps, int64_t stride) {
  return stride == 1 ? steps : steps * stride;
}

// `x` with `count` new axes of size 1 from `axis` on.
Array Spread(Array x, int axis, int count) {
  for (int i = 0; i < count; ++i) x = x.Expand(axis);
  return x;
}

// The first `batch` axes of the two go together.
Array TakeBatched(const Array& x, int axis, const Array& indices, int batch) {
  const Array offsets = InCells(indices, x.stride(axis));
  return Gather(
      Spread(x.At(axis, 0), axis, indices.rank() - batch),
      Spread(Spread(offsets, batch, axis - batch), -1, x.rank() - axis - 1));
}

void ReturnGathered(Step& s, const Array& x, int axis) {
  const Array indices = s.In(1);
  const auto batch = s.Attr<int64_t>("batch_dims");
  if (!s.Require(batch >= 0 && batch <= axis && batch <= indices.rank() &&
                 std::equal(x.shape.begin(), x.shape.begin() + batch,
                            indices.shape.begin())))
    return;
  if (batch > 0 || indices.rank() > 1 || !s.node().inputs[1].type().Ints()) {
    return s.Return(TakeBatched(x, axis, s.Checked(indices, x.dim(axis)),
                                static_cast<int>(batch)));
  }
  std::vector<Array> parts;
  for (const int64_t index : s.Ints(1)) parts.push_back(x.At(axis, index));
  s.Return(indices.rank() == 0 ? parts[0] : Stack(parts, axis));
}

// What vectors of indices address: the items of `x`, and where they are.
struct Items {
  Array first;
  Array offsets;
};

Items Address(Step& s, const Array& x, const Array& indices) {
  Items items{x, s.emitter().Number(Type::kInt32, 0)};
  const auto policy = s.Attr<std::string>("bad_indices_policy");
  s.Require(policy.empty() || policy == "DEFAULT" || policy == "ERROR",
            "it ignores bad indices");
  if (!s.Require(indices.rank() > 0 && indices.dim(-1) <= x.rank()))
    return items;
  for (int axis = 0; axis < indices.dim(-1); ++axis) {
    const Array cells =
        InCells(s.Checked(indices.At(-1, axis), x.dim(axis)), x.stride(axis));
    items.offsets = axis == 0 ? cells : items.offsets + cells;
    items.first = items.first.At(0, 0);
  }
  items.offsets = Spread(items.offsets, -1, items.first.rank());
  return items;
}

void GatherNd(Step& s) {
  const Items items = Address(s, s.In(0), s.In(1));
  s.Return(Gather(items.first, items.offsets));
}

void ReturnScattered(Step& s, Opcode opcode, Array x, const Array& indices,
                     const Array& values) {
  x = s.emitter().Own(std::move(x), indices.varies() || values.varies());
  // TensorFlow reads a vector as indices into axis 0.
  s.Require(indices.rank() > 1, "its indices are one vector");
  const Items items = Address(s, x, indices);
  s.Require(values.shape == BroadcastShape({items.first, items.offsets}));
  Scatter(opcode, items.first, items.offsets, values);
  s.Return(x);
}

Rule TensorScatter(Opcode opcode, bool negates = false) {
  return [=](Step& s) {
    s.Require(opcode == Opcode::kScatter || s.In(2).type < Type::kUint8,
              "it adds bytes");
    ReturnScattered(s, opcode, s.TakeTensor(0), s.In(1),
                    negates ? -s.In(2) : s.In(2));
  };
}

void ScatterNd(Step& s) {
  const Array values = s.In(1);
  s.Require(values.type < Type::kUint8, "it adds bytes");
  ReturnScattered(s, Opcode::kScatterAdd,
                  s.emitter().Number(values.type, 0).BroadcastTo(s.Ints(2)),
                  s.In(0), values);
}

void UnsortedSegmentSum(Step& s) {
  const Array values = s.In(0);
  const Array ids = s.In(1);
  if (!s.Require(
          values.type < Type::kUint8 && ids.rank() <= values.rank() &&
          std::equal(ids.shape.begin(), ids.shape.end(), values.shape.begin())))
    return;
  Sizes shape(values.shape.begin() + ids.rank(), values.shape.end());
  shape.insert(shape.begin(), s.Int(2));
  // A negative id drops its values.
  s.Return(PutAt(Opcode::kScatterAdd,
                 s.emitter().Number(values.type, 0).BroadcastTo(shape),
                 s.Checked(Max(ids, 0), shape[0]), values, ids >= 0));
}

void OneHot(Step& s) {
  const Array indices = s.In(0);
  const auto axis = s.Attr<int64_t>("axis");
  if (!s.Require(axis >= -1 && axis <= indices.rank() && s.In(2).rank() == 0 &&
                 s.In(3).rank() == 0))
    return;
  const Array wide =
      indices.type == Type::kInt64 ? indices : Cast(indices, Type::kInt32);
  const Array places = Cast(s.emitter().Iota(s.Int(1)), wide.type);
  s.Return(Select(Equal(wide.Expand(-1), places), s.In(2), s.In(3))
               .MoveAxis(-1, static_cast<int>(axis)));
}

// The probes of std::lower_bound(), so that the answer is the same even if the
// row is not sorted.
Rule Searching(bool is_upper) {
  return [is_upper](Step& s) {
    const Array sorted = s.In(0);
    const Array values = s.In(1);
    if (!s.Require(sorted.rank() == 2 && values.rank() == 2 &&
                   sorted.dim(0) == values.dim(0)))
      return;
    Array first = s.emitter().Number(Type::kInt32, 0).BroadcastTo(values.shape);
    Array count = s.emitter().Number(Type::kInt32, sorted.dim(1));
    for (int64_t most = sorted.dim(1); most > 0; most /= 2) {
      const Array half = Apply(Opcode::kShiftRight, count, 1);
      const Array probe = TakeBatched(sorted, 1, first + half, 1);
      const Array is_later =
          (is_upper ? !(values < probe) : probe < values) & (count > 0);
      first = Select(is_later, first + half + 1, first);
      count = Select(is_later, count - half - 1, half);
    }
    s.Return(Cast(first, s.TypeAttr("out_type")));
  };
}

}  // namespace

Array TakeAlong(const Array& x, int axis, const Array& indices) {
  return TakeBatched(x, axis, indices, 0);
}

Array PutAt(Opcode opcode, Array x, const Array& indices, const Array& values,
            std::optional<Array> mask) {
  x = values.emitter->Own(std::move(x), indices.varies() || values.varies());
  const int item_rank = x.rank() - 1;
  if (mask) mask = Spread(*mask, -1, item_rank);
  Scatter(opcode, x.At(0, 0),
          Spread(InCells(indices, x.stride(0)), -1, item_rank), values, mask);
  return x;
}

void AddIndexingRules(Rules& rules) {
  rules.Add("GatherV2",
            [](Step& s) { ReturnGathered(s, s.In(0), s.Axis(2, s.In(0))); });
  rules.Add("ResourceGather", [](Step& s) {
    const Array x = s.Read(0);
    ReturnGathered(s, x, x.Axis(s.Attr<int64_t>("batch_dims")));
  });
  rules.Add("GatherNd", GatherNd);
  rules.Add("TensorScatterUpdate", TensorScatter(Opcode::kScatter));
  rules.Add("TensorScatterAdd", TensorScatter(Opcode::kScatterAdd));
  rules.Add("TensorScatterSub", TensorScatter(Opcode::kScatterAdd, true));
  rules.Add("ScatterNd", ScatterNd);
  rules.Add("UnsortedSegmentSum", UnsortedSegmentSum);
  rules.Add("OneHot", OneHot);
  rules.Add("LowerBound", Searching(false));
  rules.Add("UpperBound", Searching(true));
}

}  // namespace hoist::compiler
