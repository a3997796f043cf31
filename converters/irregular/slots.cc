#include "hoist/converters/irregular/slots.h"

#include "hoist/converters/common/ids.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

Slots::Slots(Lifting& c, Value size)
    : c_(c),
      size_(size),
      places_(Packed::OfLengths(c, c.batch().ForEachRow(size))) {}

Slots::Slots(Lifting& c, const Packed& items)
    : c_(c), size_(items.lengths()), places_(items) {}

Value Slots::total() const {
  return size_.rank() == 0 ? c_.Mul(c_.rows(), size_)
                           : c_.Op("Sum", {size_, 0});
}

Value Slots::Place(const Packed& owners, Value ids) const {
  const DType dtype =
      ids.dtype() == DType::kInt64 ? DType::kInt64 : DType::kInt32;
  ids = c_.Cast(ids, dtype);
  const auto like_ids = [&](Value x) {
    x = c_.Cast(x, dtype);
    return x.rank() == 0 ? x : RaiseRank(c_, x, c_.RankOf(ids));
  };
  const Value start = size_.rank() == 0 ? c_.Mul(owners.owners(), size_)
                                        : owners.Spread(c_, places_.Starts(c_));
  const Value placed =
      c_.Select(c_.Op("Less", {ids, 0}), ids, c_.Add(ids, like_ids(start)));
  return c_.Select(c_.Op("Less", {ids, like_ids(owners.Spread(c_, size_))}),
                   placed, like_ids(total()));
}

Lifted Slots::Unfold(Value items) const {
  if (size_.rank() == 0) return Batched{SplitRows(c_, items, size_)};
  return places_.WithValue(items);
}

Lookup LookUpIn(Lifting& c, int table, const Packed& owners, Value ids) {
  if (!c.IsBatched(table)) return {c.Uniform(table), ids};
  const Packed items = c.PackedInput(table);
  const Slots slots = c.input(table).is_irregular()
                          ? Slots(c, items)
                          : Slots(c, c.DimOf(c.Batched(table), 1));
  return {items.value(), slots.Place(owners, ids)};
}

Value ItemsLike(Lifting& c, int input, int model, const Packed& items) {
  const Packed own = c.PackedInput(input);
  if (c.InputType(input).shape.dim(0).SameAs(c.InputType(model).shape.dim(0)) ||
      own.HasLengthsOf(items))
    return own.value();
  return CheckedAll(c, own.value(),
                    c.Op("Equal", {own.lengths(), items.lengths()}),
                    "The operands of an op differ in size.");
}

}  // namespace hoist
