#ifndef HOIST_VECTORIZATION_VALUES_LIFTED_H_
#define HOIST_VECTORIZATION_VALUES_LIFTED_H_

#include <concepts>
#include <cstddef>
#include <utility>
#include <variant>
#include <vector>

#include "absl/types/span.h"
#include "hoist/vectorization/values/batched.h"
#include "hoist/vectorization/values/boxed.h"
#include "hoist/vectorization/values/form.h"
#include "hoist/vectorization/values/in_loop.h"
#include "hoist/vectorization/values/joined.h"
#include "hoist/vectorization/values/packed.h"
#include "hoist/vectorization/values/padded.h"
#include "hoist/vectorization/values/uniform.h"

namespace hoist {

// A value of the per-row body, in any form.
class Lifted {
 public:
  Lifted() = default;
  // NOLINTNEXTLINE(google-explicit-constructor)
  Lifted(std::derived_from<Held> auto held) : held_(held) {}
  // One that is padded along no axis is batched.
  Lifted(const Padded& padded);  // NOLINT(google-explicit-constructor)

  // With null values.
  static Lifted Null(Form form);

  Form form() const { return static_cast<Form>(held_.index()); }
  template <typename F>
  bool Is() const {
    return std::holds_alternative<F>(held_);
  }

  // Of another form, this has only the value.
  template <typename F>
  F As() const {
    if (Is<F>()) return std::get<F>(held_);
    F converted;
    converted.value_ = value();
    return converted;
  }

  // Calls `visit` with the object of the form's class.
  auto Visit(auto visit) const { return std::visit(visit, held_); }

  // The tensor that has the elements.
  Value value() const;
  Lifted WithValue(Value value) const;

  // The axes of a row along which it is padded or packed.
  std::vector<int> varying_axes() const;
  bool is_irregular() const { return Is<Padded>() || Is<Packed>(); }
  // For a tensor that is batched, padded or packed.
  Padded Pad(Builder& b) const;
  Packed Pack(Builder& b) const;
  // Each row's size along an axis that varies.
  Value lengths(int axis) const;
  // The same value, for which the graph fails unless those are all the same.
  Lifted Regular(Builder& b, int axis) const;

  // Whether a loop can take or give it. `type` is that of one row.
  bool CanCrossLoop(const TensorType& type) const;

  // Calls `visit` for each Value& that it consists of.
  void ForEachPart(auto visit) {
    std::visit([&](auto& held) { held.ForEachPart(visit); }, held_);
  }

 private:
  // In the order of Form.
  std::variant<Uniform, Batched, Padded, Packed, Boxed, Joined, Handles, InLoop>
      held_ = InLoop();
};

// The types of the parts that hold `type` in `form`.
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

#endif  // HOIST_VECTORIZATION_VALUES_LIFTED_H_
