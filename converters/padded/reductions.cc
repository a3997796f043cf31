// Ops that combine the items along an axis. Padding becomes what has no effect.

#include "hoist/graph/rewrite/reductions.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <vector>

#include "hoist/converters/common/folding.h"
#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ir/status_macros.h"

namespace hoist {
namespace {

Value NeutralItem(Lifting& c) {
  const DType dtype = c.InputType(0).dtype;
  return c.op() == "CumulativeLogsumexp" ? Lowest(c, dtype)
                                         : Neutral(c, c.op(), dtype);
}

// How many items each result stands for, and how many places.
struct Counts {
  Value items;
  Value places;
};

Counts CountAlong(Builder& b, const Padded& x,
                  const std::vector<int64_t>& axes) {
  Counts counts{b.Constant(1), b.Constant(1)};
  for (const int64_t axis : axes) {
    counts.items = b.Mul(counts.items, x.Size(b, static_cast<int>(axis)));
    counts.places = b.Mul(counts.places, x.Capacity(b, static_cast<int>(axis)));
  }
  return counts;
}

// The kernel sums integers in 64 bits.
Value Mean(Lifting& c, Value count) {
  const DType dtype = c.InputType(0).dtype;
  if (dtype == DType::kUint64)
    return c.Fail(absl::UnimplementedError("it takes a mean of uint64"));
  const Value items = IsInteger(dtype) ? c.Cast(c.Batched(0), DType::kInt64)
                                       : Widened(c, c.Batched(0));
  const Value sum =
      c.Op("Sum", {items, c.BatchedAxis(c.Uniform(1), c.InputRank(0))},
           {{"keep_dims", c.Attr<bool>("keep_dims")}});
  if (IsInteger(dtype)) count = c.Op("Maximum", {count, 1});
  const Value divisor = RaiseRank(c, c.Cast(count, sum.dtype()), c.RankOf(sum));
  return c.Cast(c.Op(IsInteger(dtype) ? "Div" : "RealDiv", {sum, divisor}),
                dtype);
}

absl::Status ConvertReduction(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  if (!axes || !c.IsPadded(0)) return c.Decline("its axes are not known");
  const Padded x = c.PaddedInput(0);
  const Padded result = Reduced(c, x, *axes);
  if (result.varying_axes().size() == x.varying_axes().size()) {
    const bool is_linear = TraitsOf(c.node()).smoothness == Smoothness::kLinear;
    if (!is_linear && IsInexact(c.OutputType(0).dtype)) FillInput(c, 0, 1);
    KeepPadding(c, 0);
    return ConvertDense(c, result);
  }
  FillInput(c, 0, NeutralItem(c));
  const Counts counts = CountAlong(c, x, *axes);
  if (c.op() == "Mean")
    return c.ReturnLifted({result.WithValue(Mean(c, counts.items))});
  const bool has_ties =
      (c.op() == "Max" || c.op() == "Min") && IsFloating(x.value().dtype());
  if (!has_ties) return ConvertDense(c, result);
  HOIST_ASSIGN_OR_RETURN(const std::vector<Value> best, DenseOutputs(c));
  const Value items = RaiseRank(c, counts.items, c.RankOf(best[0]));
  return c.ReturnLifted({result.WithValue(
      WithFillersShare(c, best[0], NeutralItem(c), items, counts.places))});
}

absl::Status ConvertScan(Lifting& c) {
  return ConvertDense(c, FillInput(c, 0, NeutralItem(c)));
}

absl::Status ConvertL2Loss(Lifting& c) {
  FillInput(c, 0, 0);
  return ConvertDense(c, Regular());
}

// Padding is counted in the first bin, and taken off again.
absl::Status ConvertHistogram(Lifting& c) {
  const Padded x = FillInput(c, 0, c.Element(c.Uniform(1), 0));
  HOIST_ASSIGN_OR_RETURN(const std::vector<Value> bins, DenseOutputs(c));
  std::vector<int64_t> axes(RankOfInput(c, 0));
  std::iota(axes.begin(), axes.end(), 0);
  const Counts counts = CountAlong(c, x, axes);
  const Value padding =
      c.Cast(c.Sub(counts.places, counts.items), bins[0].dtype());
  const Value is_first = c.Op("Equal", {c.Range(0, c.DimOf(bins[0], 1)), 0});
  return c.Return(c.Sub(bins[0], c.Select(is_first, Column(c, padding), 0)));
}

absl::Status ConvertSoftmax(Lifting& c) {
  const DType dtype = c.InputType(0).dtype;
  const bool mixes = c.PaddedInput(0).Varies(RankOfInput(c, 0) - 1);
  return ConvertDense(
      c, FillInput(c, 0, mixes ? Lowest(c, dtype) : c.Constant(0, dtype)));
}

// Padding has a label of zero, so its logit must be finite. The kernel would
// subtract the largest logit anyway, and that leaves room below the others.
Value FilledLogits(Lifting& c, const Padded& logits) {
  const DType dtype = logits.value().dtype();
  if (dtype != DType::kFloat && dtype != DType::kDouble)
    return c.Fail(absl::UnimplementedError("its logits have 16 bits"));
  const Value largest = c.Op("Max", {logits.Filled(c, Lowest(c, dtype)), 2},
                             {{"keep_dims", true}});
  return logits
      .WithValue(c.Sub(logits.value(), c.Op("StopGradient", {largest})))
      .Filled(c, double{std::numeric_limits<float>::lowest()});
}

absl::Status ConvertCrossEntropy(Lifting& c) {
  const bool is_sparse = c.op().starts_with("Sparse");
  if (c.InputRank(0) != 2 || c.InputRank(1) != (is_sparse ? 1 : 2))
    return c.Decline("its operands may broadcast");
  std::vector<Padded> x = PaddedInputs(c, 2);
  for (int axis = 0; axis < c.InputRank(1); ++axis) {
    if (!is_sparse && (c.InputType(0).shape.dim(axis) == 1) !=
                          (c.InputType(1).shape.dim(axis) == 1))
      return c.Decline("its operands may broadcast");
    Padded::Agree(c, {SideOf(c, 0, x[0], axis), SideOf(c, 1, x[1], axis)});
  }
  Value labels = x[1].Filled(c, 0);
  if (is_sparse) {
    const Value classes = Column(c, c.Cast(x[0].Size(c, 1), labels.dtype()));
    labels = CheckedAll(c, labels, c.Op("Less", {x[1].Filled(c, -1), classes}),
                        "A label is out of range.");
  }
  SetDense(c, 0, FilledLogits(c, x[0]));
  SetDense(c, 1, labels);
  HOIST_ASSIGN_OR_RETURN(const std::vector<Value> outputs, DenseOutputs(c));
  return c.ReturnLifted(
      {Leading(x[0], 1).WithValue(outputs[0]), x[0].WithValue(outputs[1])});
}

}  // namespace

void RegisterPaddedReductions(LiftingRegistry& padded) {
  padded.Add({"All", "Any", "ArgMax", "ArgMin", "EuclideanNorm", "Max", "Mean",
              "Min", "Prod", "Sum"},
             ConvertReduction);
  padded.Add({"Cumprod", "Cumsum", "CumulativeLogsumexp"}, ConvertScan);
  padded.Add("HistogramFixedWidth", ConvertHistogram);
  padded.Add("L2Loss", ConvertL2Loss);
  padded.Add({"LogSoftmax", "Softmax"}, ConvertSoftmax);
  padded.Add(
      {"SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits"},
      ConvertCrossEntropy);
}

}  // namespace hoist
