#include "hoist/vectorization/values/lifted.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace hoist {

Lifted Lifted::Null(Form form) {
  const Lifted all[] = {Uniform(), Batched(), Padded(),
                        Packed(),  Handles(), InLoop()};
  return all[static_cast<int>(form)];
}

Value Lifted::value() const {
  return Visit([](const Held& held) { return held.value(); });
}

Lifted Lifted::WithValue(Value value) const {
  Lifted changed = *this;
  std::visit([&](Held& held) { held.value_ = value; }, changed.held_);
  return changed;
}

std::optional<int> Lifted::varying_axis() const {
  return Visit([](const auto& held) { return held.varying_axis(); });
}

Value Lifted::lengths() const {
  return Is<Packed>() ? As<Packed>().lengths() : As<Padded>().lengths();
}

Batched Lifted::Regular(Builder& b) const {
  return Batched{Is<Packed>() ? As<Packed>().Unpack(b) : As<Padded>().Unpad(b)};
}

bool Lifted::CanCrossLoop(const TensorType& type) const {
  return type.dtype != DType::kUnknown &&
         Visit([&](const auto& held) { return held.CanCrossLoop(type); });
}

std::vector<TensorType> HeldTypes(const TensorType& type, Form form, Dim rows) {
  return Lifted::Null(form).Visit(
      [&](const auto& held) { return held.HeldTypes(type, rows); });
}

std::vector<Form> FormsOf(absl::Span<const Lifted> lifted) {
  std::vector<Form> forms(lifted.size());
  std::ranges::transform(lifted, forms.begin(), &Lifted::form);
  return forms;
}

std::vector<Value> Flatten(absl::Span<const Lifted> lifted) {
  std::vector<Value> values;
  for (Lifted one : lifted)
    one.ForEachPart([&](Value part) { values.push_back(part); });
  return values;
}

Lifted ValueReader::Next(Form form) {
  Lifted lifted = Lifted::Null(form);
  lifted.ForEachPart([&](Value& part) { part = Next(); });
  return lifted;
}

std::vector<Lifted> ValueReader::Next(absl::Span<const Form> forms) {
  std::vector<Lifted> lifted;
  lifted.reserve(forms.size());
  for (const Form form : forms) lifted.push_back(Next(form));
  return lifted;
}

}  // namespace hoist
