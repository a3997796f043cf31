#include "hoist/converters/control_flow/live_rows.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/converters/control_flow/callee.h"
#include "hoist/graph/module/module.h"
#include "hoist/vectorization/reasons/reasons.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {

LiveRows::LiveRows(Builder& b, Value mask)
    : b_(b),
      mask_(mask),
      rows_(b.DimOf(mask, 0)),
      keeps_places_(b.module().target().varying_sizes == Target::Sizes::kNone) {
  if (keeps_places_) {
    const Value own = b.Range(0, rows_);
    taken_ = b.Select(mask, own, b.Op("Max", {b.Select(mask, own, 0), 0}));
  } else {
    taken_ = Positions(b, mask);
  }
}

absl::Status LiveRows::Check(const Lifting& c, double work,
                             absl::Span<const Lifted> values) {
  const Target& target = c.module().target();
  if (std::ranges::any_of(values, [](const Lifted& value) {
        return !value.Is<Uniform>() && IsHandle(value.value().dtype());
      }))
    return target.Refusal("cannot take some rows out of a list");
  if (target.varying_sizes != Target::Sizes::kNone ||
      target.costs.RunsStandIns(work))
    return absl::OkStatus();
  return StaysByChoice(
      target
          .Refusal("would do its work for all rows, and not only for those "
                   "that need it")
          .message(),
      "To batch it all the same, use tf.where.");
}

std::vector<Lifted> LiveRows::Take(absl::Span<const Lifted> values,
                                   absl::Span<const TensorType> types) const {
  const SizeTable sizes = SizesOf(types, values);
  std::vector<Lifted> own(values.size());
  for (int i = 0; i < own.size(); ++i)
    own[i] = Batch(b_, rows_, sizes).Take(values[i], types[i], taken_);
  return own;
}

Value LiveRows::Put(Value all, Value own) const {
  if (keeps_places_) {
    const SizeTable sizes;
    return Batch(b_, rows_, sizes).Choose(mask_, Batched{own}, Batched{all});
  }
  const Value earlier = Starts(b_, b_.Cast(mask_, DType::kInt32));
  return b_.Gather(
      b_.Op("ConcatV2", {all, own, 0}),
      b_.Select(mask_, b_.Add(earlier, rows_), b_.Range(0, rows_)));
}

}  // namespace hoist
