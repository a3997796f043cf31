#ifndef HOIST_CONVERTERS_IRREGULAR_SLOTS_H_
#define HOIST_CONVERTERS_IRREGULAR_SLOTS_H_

#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// An axis on which each row has `size` places, one row after the other. An op
// that reads or writes by index serves all rows if its indices refer to this.
class Slots {
 public:
  Slots(Lifting& c, Value size);
  // The places of those items.
  Slots(Lifting& c, const Packed& items);

  // With no value.
  const Packed& places() const { return places_; }
  Value total() const;

  // `ids`, which has the items of `owners` and counts from the start of their
  // rows. One that is below or above its own row's range is so for the axis.
  Value Place(const Packed& owners, Value ids) const;

  // What has an item for each place, as a value of each row.
  Lifted Unfold(Value items) const;

 private:
  Lifting& c_;
  Value size_;
  Packed places_;
};

// An input with the items of all rows along axis 0, and indices into it.
struct Lookup {
  Value table;
  Value ids;
};

// Input `table` as it is if it is uniform. `ids` has the items of `owners`.
Lookup LookUpIn(Lifting& c, int table, const Packed& owners, Value ids);

// The value of an input that has as many items as input `model`, which is
// `items`. The graph fails if it has not.
Value ItemsLike(Lifting& c, int input, int model, const Packed& items);

}  // namespace hoist

#endif  // HOIST_CONVERTERS_IRREGULAR_SLOTS_H_
