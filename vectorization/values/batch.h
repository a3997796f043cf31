#ifndef HOIST_VECTORIZATION_VALUES_BATCH_H_
#define HOIST_VECTORIZATION_VALUES_BATCH_H_

#include <string_view>
#include <vector>

#include "hoist/graph/rewrite/builder.h"
#include "hoist/vectorization/values/lifted.h"
#include "hoist/vectorization/values/size_table.h"

namespace hoist {

// Emits what moves whole rows around, for values of any form. Each `type` is
// that of one row. Where something cannot be done, the builder fails.
class Batch {
 public:
  Batch(Builder& b, Value rows, const SizeTable& sizes)
      : b_(b), rows_(rows), sizes_(sizes) {}

  Builder& builder() const { return b_; }
  Value rows() const { return rows_; }

  // Repeats a uniform tensor for each row.
  Value Tile(Value uniform);

  // A vector with a number for each row, from that or a scalar for all.
  Value ForEachRow(Value x) { return x.rank() == 0 ? Tile(x) : x; }

  // `lifted`, which has type `from`, in `form`. `to` describes it and whatever
  // it is to be joined with, and so knows the items of a list that is blank.
  Lifted Widen(const Lifted& lifted, const TensorType& from,
               const TensorType& to, Form form);
  Lifted Widen(const Lifted& lifted, const TensorType& type, Form form) {
    return Widen(lifted, type, type, form);
  }

  // The form in which rows from different sources can be put together.
  Form DenseForm(const TensorType& type) const;

  // Zeros, or empty lists.
  Lifted Zeros(const TensorType& type, Form form);

  // The rows at `indices`, in the form that `lifted` has.
  Lifted Take(const Lifted& lifted, const TensorType& type, Value indices);
  // `whole` with the rows at `indices` replaced by `part`. Both are dense.
  Lifted Put(const Lifted& whole, Value indices, const Lifted& part);
  // The dense value that has each of `parts` at its `indices`.
  Lifted Stitch(const std::vector<Value>& indices,
                const std::vector<Lifted>& parts);

  // For each row, `chosen` where `mask` holds and else `other`. Either tensor
  // may be uniform; a uniform `other` may be a scalar.
  Value Choose(Value mask, const Lifted& chosen, const Lifted& other);

  // The `element_shape` of a batched list whose items have type `item`, given
  // the one that the list has for one row.
  Value ElementShape(Value row_element_shape, const TensorType& item);

  // The shape of `type` as a vector, if all rows have one.
  Value RowShape(const TensorType& type) {
    return sizes_.ShapeVector(b_, type.shape);
  }

  // The type of the items of a list, if they can be held as one tensor.
  const TensorType& DenseItem(const TensorType& type);

  // Makes the builder fail, and returns null values.
  Lifted Fail(Form form, std::string_view reason);

 private:
  Builder& b_;
  Value rows_;
  const SizeTable& sizes_;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_VALUES_BATCH_H_
