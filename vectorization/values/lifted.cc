#include "hoist/vectorization/values/lifted.h"

#include <algorithm>
#include <vector>

namespace hoist {

Lifted::Lifted(const Padded& padded) : held_(padded) {
  if (padded.varying_.empty()) held_ = Batched{padded.value()};
}

Lifted Lifted::Null(Form form) {
  const Lifted all[] = {Uniform(), Batched(), Padded(),  Packed(),
                        Boxed(),   Joined(),  Handles(), InLoop()};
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

std::vector<int> Lifted::varying_axes() const {
  return Visit([](const auto& held) { return held.varying_axes(); });
}

Padded Lifted::Pad(Builder& b) const {
  if (Is<Packed>()) return As<Packed>().Pad(b);
  return Is<Padded>() ? As<Padded>() : Padded(value());
}

Packed Lifted::Pack(Builder& b) const {
  return Is<Packed>() ? As<Packed>() : Packed::Of(b, Pad(b));
}

Value Lifted::lengths(int axis) const {
  return Is<Packed>() ? As<Packed>().lengths() : As<Padded>().lengths(axis);
}

Lifted Lifted::Regular(Builder& b, int axis) const {
  if (Is<Packed>()) return Batched{As<Packed>().Unpack(b)};
  return As<Padded>().Unpadded(b, axis);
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
