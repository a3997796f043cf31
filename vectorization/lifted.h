// How a value of the per-row body is held for a whole batch.

#ifndef HOIST_VECTORIZATION_LIFTED_H_
#define HOIST_VECTORIZATION_LIFTED_H_

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "hoist/graph/value.h"

namespace hoist {

// Each of the first three can hold whatever an earlier one can.
//
// An optional that is not uniform is held as its content is, with zeros where
// it has none.
enum class Form : uint8_t {
  // One value for all rows.
  kUniform,
  // A tensor with the rows along axis 0, or one list of such tensors.
  kBatched,
  // A batched tensor of which each row fills only the start of one axis. A list
  // is padded along its items: [rows, capacity, ...]. The padding is arbitrary.
  kPadded,
  // A tensor of one handle for each row, which only a loop can look into.
  kHandles,
  // Exists only inside the leftover loop.
  kInLoop,
};

struct Lifted {
  Form form = Form::kInLoop;
  Value value;
  // For kPadded: each row's size, as int32, along that axis of the row.
  Value lengths;
  int axis = 0;
};

// The type of what an optional holds, however deeply; any other type as it is.
const TensorType& ContentOf(const TensorType& type);

// The types of the one or two values that hold `type` in `form`.
std::vector<TensorType> HeldTypes(const TensorType& type, Form form, Dim rows);

std::vector<Form> FormsOf(absl::Span<const Lifted> lifted);

// Functions take and return lifted values as plain lists.
std::vector<Value> Flatten(absl::Span<const Lifted> lifted);

// Reads such a list from the front. Past its end it gives null values.
class ValueReader {
 public:
  explicit ValueReader(std::vector<Value> values)
      : values_(std::move(values)) {}

  Value Next() { return next_ < values_.size() ? values_[next_++] : Value(); }
  Lifted Next(Form form);
  std::vector<Lifted> Next(absl::Span<const Form> forms);

 private:
  std::vector<Value> values_;
  size_t next_ = 0;
};

}  // namespace hoist

#endif  // HOIST_VECTORIZATION_LIFTED_H_
