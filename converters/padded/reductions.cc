// Ops that combine the items along an axis. Padding becomes what has no effect.

#include "hoist/graph/rewrite/reductions.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/vectorization/conversion/lifting.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Value NeutralItem(Lifting& c) {
  return Neutral(c, c.op(), c.InputType(0).dtype);
}

// The axes in input 1, counted from the front.
std::vector<int> AxesOf(Lifting& c) {
  const auto given = c.InputType(1).Ints();
  std::vector<int> axes;
  for (const int64_t axis : given.value_or(std::vector<int64_t>()))
    axes.push_back(c.InputType(0).shape.Axis(axis).value_or(-1));
  if (!given || !c.IsPadded(0) || std::ranges::count(axes, -1) > 0)
    c.Fail(absl::UnimplementedError("its axes are not known"));
  return axes;
}

Value Mean(Lifting& c, const Padded& x, const std::vector<int>& axes) {
  if (!IsInexact(x.value().dtype()))
    return c.Fail(absl::UnimplementedError(
        "it takes the mean of integers whose number differs between rows"));
  const Value sum = c.Op(
      "Sum",
      {Widened(c, c.Batched(0)), c.BatchedAxis(c.Uniform(1), c.InputRank(0))},
      {{"keep_dims", c.Attr<bool>("keep_dims")}});
  Value count = x.lengths();
  for (const int axis : axes) {
    if (axis != x.axis()) count = c.Mul(count, c.DimOf(x.value(), axis + 1));
  }
  const Value divisor = RaiseRank(c, c.Cast(count, sum.dtype()), c.RankOf(sum));
  return c.Cast(c.Op("RealDiv", {sum, divisor}), x.value().dtype());
}

absl::Status ConvertReduction(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  const std::vector<int> axes = AxesOf(c);
  if (std::ranges::count(axes, x.axis()) == 0) {
    FillInput(c, 0, 1);
    const auto dropped = c.Attr<bool>("keep_dims")
                             ? 0
                             : std::ranges::count_if(axes, [&](int axis) {
                                 return axis < x.axis();
                               });
    return ConvertDense(c, x.lengths(), x.axis() - static_cast<int>(dropped));
  }
  FillInput(c, 0, NeutralItem(c));
  if (c.op() == "Mean") return c.Return(Mean(c, x, axes));
  const bool has_ties =
      (c.op() == "Max" || c.op() == "Min") && IsFloating(x.value().dtype());
  if (!has_ties) return ConvertDense(c);
  HOIST_ASSIGN_OR_RETURN(const auto best, DenseOutputs(c));
  const Value items = RaiseRank(c, x.lengths(), c.RankOf(best[0].value()));
  return c.Return(WithFillersShare(c, best[0].value(), NeutralItem(c), items,
                                   x.Capacity(c)));
}

absl::Status ConvertScan(Lifting& c) {
  const Padded x = PaddedAlong(c, 0, c.PaddedInput(0).axis());
  SetDense(c, 0, x.Filled(c, NeutralItem(c)));
  return ConvertDense(c, x.lengths(), x.axis());
}

absl::Status ConvertSoftmax(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  const DType dtype = x.value().dtype();
  if (c.InputRank(0) < 0)
    return c.Decline("the rank of its input is not known");
  FillInput(
      c, 0,
      x.axis() + 1 == c.InputRank(0) ? Lowest(c, dtype) : c.Constant(0, dtype));
  return ConvertDense(c, x.lengths(), x.axis());
}

absl::Status ConvertMatMul(Lifting& c) {
  const int inner[] = {c.Attr<bool>("transpose_a") ? 0 : 1,
                       c.Attr<bool>("transpose_b") ? 1 : 0};
  const int side = c.IsPadded(0) ? 0 : 1;
  if (const Padded x = c.PaddedInput(side); x.axis() != inner[side]) {
    FillInput(c, side, 0);
    return ConvertDense(c, x.lengths(), side);
  }
  Padded a = PaddedAlong(c, 0, inner[0]);
  Padded b = PaddedAlong(c, 1, inner[1]);
  Padded::Agree(c, {&a, &b});
  SetDense(c, 0, a.Filled(c, 0));
  SetDense(c, 1, b.Filled(c, 0));
  return ConvertDense(c);
}

}  // namespace

void RegisterPaddedReductions(LiftingRegistry& padded) {
  padded.Add({"All", "Any", "ArgMax", "ArgMin", "EuclideanNorm", "Max", "Mean",
              "Min", "Prod", "Sum"},
             ConvertReduction);
  padded.Add({"Cumprod", "Cumsum"}, ConvertScan);
  padded.Add({"LogSoftmax", "Softmax"}, ConvertSoftmax);
  padded.Add("MatMul", ConvertMatMul);
}

}  // namespace hoist
