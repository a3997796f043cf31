// Ops that combine a row's items are ops on segments.

#include "hoist/graph/rewrite/reductions.h"

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/packed/families.h"
#include "hoist/converters/packed/packed.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

Value Segments(Lifting& c, std::string_view op, const Packed& x, Value items) {
  return c.Op(absl::StrCat("UnsortedSegment", op),
              {items, x.owners(), c.rows()});
}

// The kernel adds one item after the other. So does Sum along the first of
// several axes, but along a vector it is more exact.
Value WideSums(Lifting& c, const Packed& x) {
  const DType dtype = x.value().dtype();
  const bool is_as_exact =
      x.value().shape().Row().NumElements().value() > 1 && ByteSize(dtype) > 2;
  const DType wide = !IsInexact(dtype) || is_as_exact ? dtype
                     : IsComplex(dtype)               ? DType::kComplex128
                                                      : DType::kDouble;
  return Segments(c, "Sum", x, c.Cast(x.value(), wide));
}

Value SumOfItems(Lifting& c, const Packed& x) {
  return c.Cast(WideSums(c, x), x.value().dtype());
}

Value LengthsLike(Lifting& c, const Packed& x) {
  return RaiseRank(c, x.lengths(), c.RankOf(x.value()));
}

Value Averages(Lifting& c, const Packed& x, Value counts) {
  const Value sums = WideSums(c, x);
  return c.Cast(c.Op("RealDiv", {sums, c.Cast(counts, sums.dtype())}),
                x.value().dtype());
}

// The kernel skips NaN, and starts from a finite number. Where that would show,
// the mean has the right value, and the right gradient too.
Value ExtremeItem(Lifting& c, std::string_view op, const Packed& x) {
  const DType dtype = x.value().dtype();
  const Value best = Segments(c, op, x, x.value());
  if (!IsFloating(dtype)) return best;
  const Value neutral = Neutral(c, op, dtype);
  const Value kinds =
      c.Add(c.Cast(c.Op("NotEqual", {x.value(), neutral}), DType::kInt32),
            c.Cast(c.Op("IsNan", {x.value()}), DType::kInt32));
  const Value lengths = LengthsLike(c, x);
  const Value mean = Averages(c, x, c.Op("Maximum", {lengths, 1}));
  return c.Select(c.Op("Equal", {Segments(c, "Max", x, kinds), 1}), best,
                  c.Select(c.Op("Greater", {lengths, 0}), mean, neutral));
}

Value ReduceItems(Lifting& c, std::string_view op, const Packed& x) {
  if (op == "Sum") return SumOfItems(c, x);
  if (op == "Prod") return Segments(c, op, x, x.value());
  if (op == "Max" || op == "Min") return ExtremeItem(c, op, x);
  if (op == "Mean") {
    return IsInexact(x.value().dtype())
               ? Averages(c, x, LengthsLike(c, x))
               : c.Fail(absl::UnimplementedError("it is a mean of integers"));
  }
  const Value count = Segments(c, "Sum", x, c.Cast(x.value(), DType::kInt32));
  return op == "Any" ? c.Op("Greater", {count, 0})
                     : c.Op("Equal", {count, LengthsLike(c, x)});
}

absl::Status ConvertPackedReduction(Lifting& c) {
  Packed x = c.PackedInput(0);
  const auto axes = ReducedAxes(c.node());
  if (!axes) return c.Decline("its axes are not known");
  if (axes->empty() || axes->front() != 0) return ConvertItemwise(c);
  const std::vector<int64_t> inner(axes->begin() + 1, axes->end());
  if (!inner.empty()) {
    // In two steps, ties would share the gradient in another way.
    if ((c.op() == "Max" || c.op() == "Min") && IsFloating(x.value().dtype()))
      return c.Decline(kMixesItems);
    x = x.WithValue(c.Reuse({x.value(), inner}));
  }
  const Value reduced = ReduceItems(c, c.op(), x);
  return c.Return(c.Attr<bool>("keep_dims") ? c.ExpandDims(reduced, 1)
                                            : reduced);
}

// For an op that has one axis in input 1.
absl::Status ConvertAlongOtherAxis(Lifting& c) {
  const auto axes = ReducedAxes(c.node());
  return axes && axes->size() == 1 && axes->front() > 0
             ? ConvertItemwise(c)
             : c.Decline(kMixesItems);
}

// In integers, what the rows before have added up to can be taken off exactly.
absl::Status ConvertPackedCumsum(Lifting& c) {
  if (ReducedAxes(c.node()) != std::vector<int64_t>{0})
    return ConvertAlongOtherAxis(c);
  if (!IsInteger(c.InputType(0).dtype)) return c.Decline(kMixesItems);
  const Packed x = c.PackedInput(0);
  const Value others =
      c.Op("Cumsum", {x.Totals(c, x.value()), 0},
           {{"exclusive", true}, {"reverse", c.Attr<bool>("reverse")}});
  return ReturnLike(c, x, c.Sub(c.Reuse({x.value(), 0}), x.Spread(c, others)));
}

absl::Status ConvertPackedSoftmax(Lifting& c) {
  if (c.InputRank(0) != 1)
    return c.InputRank(0) > 1 ? ConvertItemwise(c) : c.Decline(kMixesItems);
  const Packed x = c.PackedInput(0);
  const Value highest =
      c.Op("StopGradient", {Segments(c, "Max", x, x.value())});
  const Value shifted = c.Sub(x.value(), x.Spread(c, highest));
  const Value weights = c.Op("Exp", {shifted});
  const Value totals = x.Spread(c, SumOfItems(c, x.WithValue(weights)));
  return ReturnLike(c, x,
                    c.op() == "Softmax"
                        ? c.Op("RealDiv", {weights, totals})
                        : c.Sub(shifted, c.Op("Log", {totals})));
}

}  // namespace

void RegisterPackedReductions(LiftingRegistry& packed) {
  packed.Add({"All", "Any", "Max", "Mean", "Min", "Prod", "Sum"},
             ConvertPackedReduction);
  packed.Add(
      {"ArgMax", "ArgMin", "Cumprod", "CumulativeLogsumexp", "EuclideanNorm"},
      ConvertAlongOtherAxis);
  packed.Add("Cumsum", ConvertPackedCumsum);
  packed.Add({"LogSoftmax", "Softmax"}, ConvertPackedSoftmax);
}

}  // namespace hoist
