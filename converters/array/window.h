// Parts of a tensor that lie at another place in each row.

#ifndef HOIST_CONVERTERS_ARRAY_WINDOW_H_
#define HOIST_CONVERTERS_ARRAY_WINDOW_H_

#include <vector>

#include "hoist/converters/common/rules.h"

namespace hoist {

// Gathers along `axis` of a row, which is not negative, with batched `indices`.
Value GatherAlong(Conversion& c, const BroadcastOperand& params, Value indices,
                  Value axis);

// A box that has one size for all rows, and a start for each. It keeps the rank
// of the tensor that it lies in. The graph fails if it sticks out of a row.
class Window {
 public:
  // At first it covers all of a row that has `row_shape`.
  Window(Conversion& c, Value row_shape) : c_(c), row_shape_(row_shape) {}

  // `start` is batched, and `size` uniform. Axes must come in rising order.
  void Narrow(int axis, Value start, Value size);

  bool covers_all() const { return extents_.empty(); }

  // The shape of the box, with the batch axis.
  Value PartShape() const;

  // What lies in the box.
  Value Take(const BroadcastOperand& whole) const;
  // Zeros, with the batched `part` in the box.
  Value Put(Value part) const;
  // The same with `background`, which is broadcast, in place of the zeros.
  Value PutOver(Value part, Value background) const;

 private:
  struct Extent {
    // Null for an axis that is covered whole.
    Value start;
    Value size;
  };

  // The axes up to the last narrowed one are seen as a single axis of cells.
  Value CellShape() const;
  Value CountCells(bool in_all_rows) const;
  // The cells that lie in the box, as [rows, count].
  Value Cells(bool in_all_rows) const;

  Conversion& c_;
  Value row_shape_;
  std::vector<Extent> extents_;
};

}  // namespace hoist

#endif  // HOIST_CONVERTERS_ARRAY_WINDOW_H_
