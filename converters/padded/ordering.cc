// Ops that sort, search or reorder along an axis whose size differs by row.

#include <cstdint>
#include <vector>

#include "hoist/converters/padded/families.h"
#include "hoist/converters/padded/padded.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

// Of equal items the first wins, so padding never does. Where a NaN ends up
// depends on the kernel's steps, so such a batch is sorted again row by row.
absl::Status ConvertTopK(Lifting& c) {
  if (!c.Attr<bool>("sorted"))
    return c.Decline(
        "it is not `sorted`, and its order would change with its size");
  const int last = RankOfInput(c, 0) - 1;
  if (last < 0) return c.Decline("its input is a scalar");
  const Padded x = c.PaddedInput(0);
  const DType dtype = x.value().dtype();
  Value k = c.op() == "TopK" ? c.Constant(c.Attr<int64_t>("k")) : SizeIn(c, 1);
  if (!c.OutputType(0).shape.dim(last).SameAs(c.InputType(0).shape.dim(last)))
    k = CheckedAll(c, CheckedSize(c, k),
                   c.Op("LessEqual", {k, x.Size(c, last)}),
                   "A row has fewer than k items.");
  const Value items = x.Filled(c, Lowest(c, dtype));
  const auto order_of = [](Builder& b, Value keys, Value count) {
    return b.Op("TopKV2", {keys, count}).output(1);
  };
  Value order;
  if (IsFloating(dtype)) {
    const Value is_nan = c.Op("IsNan", {items});
    order = RedoByRow(
        c, c.Op("Any", {is_nan, c.Range(0, last + 2)}),
        {order_of(c, c.Select(is_nan, 0, items),
                  RoomFor(c, k, x.Capacity(c, last)))},
        {x.value(), x.Shapes(c), c.batch().ForEachRow(k)},
        [&](Builder& b, const Values& row) {
          return Values{order_of(b, OwnPart(b, row[0], row[1]), row[2])};
        })[0];
  } else {
    order = order_of(c, items, RoomFor(c, k, x.Capacity(c, last)));
  }
  const Padded result = x.WithSize(last, k);
  return c.ReturnLifted(
      {result.WithValue(GatherAlongRows(c, x.value(), order, last + 1)),
       result.WithValue(c.Cast(order, c.OutputType(1).dtype))});
}

absl::Status ConvertSearch(Lifting& c) {
  if (c.InputRank(0) != 2 || c.InputRank(1) != 2)
    return c.Decline(kRankOfIrregular);
  if (!c.IsPadded(0) && !c.PaddedInput(1).Varies(0))
    return ConvertDense(c, KeepPadding(c, 1));
  std::vector<Padded> x = PaddedInputs(c, 2);
  AgreeAlong(c, x, 0);
  SetDense(c, 0, x[0].Filled(c, Neutral(c, "Min", c.InputType(0).dtype)));
  SetDense(c, 1, x[1].value());
  HOIST_ASSIGN_OR_RETURN(const std::vector<Value> found, DenseOutputs(c));
  const Value length =
      c.Cast(c.batch().ForEachRow(x[0].Size(c, 1)), found[0].dtype());
  return c.ReturnLifted({x[1].WithValue(
      c.Op("Minimum", {found[0], RaiseRank(c, length, c.Constant(3))}))});
}

// Padding stays where it is.
absl::Status ConvertInvertPermutation(Lifting& c) {
  const Padded x = c.PaddedInput(0);
  return ConvertDense(
      c, FillInput(c, 0, c.Cast(c.Range(0, x.Capacity(c)), x.value().dtype())));
}

absl::Status ConvertRoll(Lifting& c) {
  const auto axes = c.InputType(2).Ints();
  if (!axes) return c.Decline("its axes are not known");
  Padded x = c.PaddedInput(0);
  for (int i = 0; i < axes->size(); ++i) {
    const int axis = KnownAxis(c, c.InputType(0).shape, (*axes)[i]);
    const Value size = x.Size(c, axis);
    const Value period = c.Op("Maximum", {size, 1});
    // The kernel takes the shifts as int32 too.
    const Value shift = Column(c, c.Op("FloorMod", {SizeIn(c, 1, i), period}));
    x = x.Rearranged(
        c.batch(), axis, size,
        [&](Value j) {
          return c.Op("FloorMod", {c.Sub(j, shift), Column(c, period)});
        },
        x.Capacity(c, axis));
  }
  return c.ReturnLifted({x});
}

absl::Status ConvertReverseSequence(Lifting& c) {
  const Shape& shape = c.InputType(0).shape;
  const int batch = KnownAxis(c, shape, c.Attr<int64_t>("batch_dim"));
  const int sequence = KnownAxis(c, shape, c.Attr<int64_t>("seq_dim"));
  std::vector<Padded> x = PaddedInputs(c, 2);
  Padded::Agree(c, {SideOf(c, 0, x[0], batch), SideOf(c, 1, x[1], 0)});
  const Value counts = x[1].Filled(c, 0);
  const Value length =
      Column(c, c.Cast(x[0].Size(c, sequence), counts.dtype()));
  SetDense(c, 0, x[0].value());
  SetDense(c, 1,
           CheckedAll(c, counts, c.Op("LessEqual", {counts, length}),
                      "A sequence is longer than its axis."));
  return ConvertDense(c, x[0]);
}

// Sorts by random keys, which as doubles all but never tie. The op passes no
// gradient.
absl::Status ConvertShuffle(Lifting& c) {
  const Padded x = c.PaddedInput(0).Trimmed(c);
  const Value draws =
      c.Op("RandomUniform", {c.Vector({c.rows(), x.Capacity(c)})},
           {{"dtype", DType::kDouble},
            {"seed", c.Attr<int64_t>("seed")},
            {"seed2", c.Attr<int64_t>("seed2")}});
  const Value keys = Leading(x, 1).WithValue(draws).Filled(c, -1);
  const Value order = c.Op("TopKV2", {keys, x.Capacity(c)}).output(1);
  return c.ReturnLifted({x.WithValue(
      c.Op("StopGradient", {GatherAlongRows(c, x.value(), order, 1)}))});
}

}  // namespace

void RegisterPaddedOrdering(Converters& converters) {
  LiftingRegistry& padded = converters.padded;
  converters.AddSource(padded, {"TopKV2"}, ConvertTopK);
  padded.Add("TopK", ConvertTopK);
  padded.Add({"LowerBound", "UpperBound"}, ConvertSearch);
  padded.Add("InvertPermutation", ConvertInvertPermutation);
  padded.Add("RandomShuffle", ConvertShuffle);
  padded.Add("ReverseSequence", ConvertReverseSequence);
  padded.Add("Roll", ConvertRoll);
}

}  // namespace hoist
