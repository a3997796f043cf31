// Running a function for only some rows, where the target has no scatter and
// no empty tensors that can be trusted.

#ifndef HOIST_CONVERTERS_CONTROL_FLOW_LIVE_ROWS_H_
#define HOIST_CONVERTERS_CONTROL_FLOW_LIVE_ROWS_H_

#include <vector>

#include "absl/status/status.h"
#include "absl/types/span.h"
#include "hoist/vectorization/conversion/lifting.h"

namespace hoist {

// The rows for which a mask holds, as a batch of their own. There must be one.
// If its size may not depend on the mask, each other row keeps its place, as a
// copy of one of these.
class LiveRows {
 public:
  LiveRows(Builder& b, Value mask);

  // Fails unless a function that does `work` for a row can be run in this way,
  // on or for `values`.
  static absl::Status Check(const Lifting& c, double work,
                            absl::Span<const Lifted> values);

  Value count() const { return b_.DimOf(taken_, 0); }
  // Of `values`, which have `types` for one row.
  std::vector<Lifted> Take(absl::Span<const Lifted> values,
                           absl::Span<const TensorType> types) const;
  // `all`, with what is in `own` for these rows.
  Value Put(Value all, Value own) const;

 private:
  Builder& b_;
  Value mask_;
  Value rows_;
  bool keeps_places_;
  Value taken_;
};

}  // namespace hoist

#endif  // HOIST_CONVERTERS_CONTROL_FLOW_LIVE_ROWS_H_
