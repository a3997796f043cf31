#include "hoist/vectorization/lifted.h"

#include <algorithm>
#include <vector>

#include "hoist/graph/type_lattice.h"

namespace hoist {

const TensorType& ContentOf(const TensorType& type) {
  const TensorType* content = &type;
  while (const HandleType* optional = OptionalOf(*content))
    content = &optional->item;
  return *content;
}

std::vector<TensorType> HeldTypes(const TensorType& type, Form form, Dim rows) {
  if (form == Form::kUniform) return {type};
  if (form == Form::kHandles) return {{type.dtype, type.shape.Batched(rows)}};
  const TensorType& content = ContentOf(type);
  const HandleType* list = ListOf(content);
  if (form == Form::kPadded) {
    const TensorType item =
        list != nullptr ? ContentOf(list->item) : TensorType();
    return {{item.dtype, item.shape.Batched(Dim()).Batched(rows)},
            {DType::kInt32, Shape::Vector(rows)}};
  }
  if (list != nullptr) {
    const TensorType item =
        list->blank ? TensorType() : HeldTypes(list->item, form, rows)[0];
    return {TypeOfHandle({HandleType::Kind::kList, item, list->length})};
  }
  return {{content.dtype, content.dtype == DType::kVariant
                              ? Shape::Scalar()
                              : content.shape.Batched(rows)}};
}

std::vector<Form> FormsOf(absl::Span<const Lifted> lifted) {
  std::vector<Form> forms(lifted.size());
  std::ranges::transform(lifted, forms.begin(), &Lifted::form);
  return forms;
}

std::vector<Value> Flatten(absl::Span<const Lifted> lifted) {
  std::vector<Value> values;
  for (const Lifted& one : lifted) {
    values.push_back(one.value);
    if (one.form == Form::kPadded) values.push_back(one.lengths);
  }
  return values;
}

Lifted ValueReader::Next(Form form) {
  Lifted lifted{form, Next()};
  if (form == Form::kPadded) lifted.lengths = Next();
  return lifted;
}

std::vector<Lifted> ValueReader::Next(absl::Span<const Form> forms) {
  std::vector<Lifted> lifted;
  lifted.reserve(forms.size());
  for (const Form form : forms) lifted.push_back(Next(form));
  return lifted;
}

}  // namespace hoist
