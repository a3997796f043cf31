#include "hoist/vectorization/values/batch.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "hoist/graph/ir/type_lattice.h"
#include "hoist/vectorization/values/rows.h"

namespace hoist {
namespace {

constexpr std::string_view kImmovable =
    "it would move a value that only a loop can use";

}  // namespace

Value Batch::Tile(Value uniform) {
  if (uniform.rank() == 0) return b_.Op("Fill", {b_.Vector({rows_}), uniform});
  return b_.BroadcastTo(uniform, b_.Vector({rows_, b_.ShapeOf(uniform)}));
}

Form Batch::DenseForm(const TensorType& type) const {
  if (ContentOf(type).dtype == DType::kVariant) return Form::kPadded;
  return IsHandle(type.dtype) || sizes_.Has(type.shape) ? Form::kBatched
                                                        : Form::kBoxed;
}

Lifted Batch::Widen(const Lifted& lifted, const TensorType& from,
                    const TensorType& to, Form form) {
  if (lifted.form() == form) return lifted;
  if (form == Form::kBoxed && !IsHandle(to.dtype)) {
    return Boxed(b_, lifted.Is<Uniform>() ? Padded(Tile(lifted.value()))
                                          : lifted.Pad(b_));
  }
  return lifted.Visit([&]<typename F>(const F& held) -> Lifted {
    if constexpr (requires { &F::Widen; })
      return held.Widen(*this, from, to, form);
    return Fail(form, kImmovable);
  });
}

Lifted Batch::Zeros(const TensorType& type, Form form) {
  return Lifted::Null(form).Visit([&]<typename F>(const F&) -> Lifted {
    if constexpr (requires { &F::Zeros; }) return F::Zeros(*this, type);
    return Fail(form, kImmovable);
  });
}

Lifted Batch::Take(const Lifted& lifted, const TensorType& type,
                   Value indices) {
  return lifted.Visit([&]<typename F>(const F& held) -> Lifted {
    if constexpr (requires { &F::Take; })
      return held.Take(*this, type, indices);
    return Fail(lifted.form(), kImmovable);
  });
}

Lifted Batch::Put(const Lifted& whole, Value indices, const Lifted& part) {
  return whole.Visit([&]<typename F>(const F& held) -> Lifted {
    if constexpr (requires { &F::Put; })
      return held.Put(*this, indices, part.As<F>());
    return Fail(whole.form(), kImmovable);
  });
}

Lifted Batch::Stitch(const std::vector<Value>& indices,
                     const std::vector<Lifted>& parts) {
  return parts[0].Visit([&]<typename F>(const F&) -> Lifted {
    if constexpr (requires { &F::Stitch; }) {
      std::vector<F> held(parts.size());
      std::ranges::transform(parts, held.begin(), &Lifted::As<F>);
      return F::Stitch(*this, indices, held);
    }
    return Fail(parts[0].form(), kImmovable);
  });
}

Value Batch::Choose(Value mask, const Lifted& chosen, const Lifted& other) {
  if (chosen.Is<Uniform>() && other.Is<Uniform>()) {
    const Value rank = b_.Add(b_.RankOf(chosen.value()), 1);
    return b_.Select(RaiseRank(b_, mask, rank), chosen.value(), other.value());
  }
  const Value model = chosen.Is<Uniform>() ? other.value() : chosen.value();
  if (model.rank() == 1) return b_.Select(mask, chosen.value(), other.value());
  // Select copies whole rows, and is much faster than a SelectV2 that
  // broadcasts.
  const auto full = [&](const Lifted& side) {
    if (!side.Is<Uniform>()) return side.value();
    const Value shape = b_.ShapeOf(model);
    return side.value().rank() == 0 ? b_.Op("Fill", {shape, side.value()})
                                    : b_.BroadcastTo(side.value(), shape);
  };
  return b_.Op("Select", {mask, full(chosen), full(other)});
}

Value Batch::ElementShape(Value row_element_shape, const TensorType& item) {
  if (item.dtype == DType::kVariant || row_element_shape.rank() == 0)
    return b_.Constant(-1);
  if (row_element_shape.rank() != 1)
    return b_.Fail(absl::UnimplementedError(
        "it handles a list whose element shape is not known"));
  return b_.Cast(b_.Vector({rows_, row_element_shape}), DType::kInt32);
}

const TensorType& Batch::DenseItem(const TensorType& type) {
  const HandleType* list = ListOf(ContentOf(type));
  const TensorType& item =
      list != nullptr ? ContentOf(list->item) : Value().type();
  if (item.dtype == DType::kUnknown || IsHandle(item.dtype)) {
    b_.Fail(absl::UnimplementedError(
        "rows would differ in a list whose items are lists, or are not known"));
  }
  return item;
}

Lifted Batch::Fail(Form form, std::string_view reason) {
  b_.Fail(absl::UnimplementedError(reason));
  return Lifted::Null(form);
}

}  // namespace hoist
