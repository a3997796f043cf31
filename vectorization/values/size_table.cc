#include "hoist/vectorization/values/size_table.h"

#include <algorithm>
#include <vector>

namespace hoist {
namespace {

Value FailForShape(Builder& b) {
  return b.Fail(absl::UnimplementedError(
      "it handles a value whose shape may differ between rows or iterations"));
}

}  // namespace

void SizeTable::Add(const TensorType& type, const Lifted& lifted) {
  if (lifted.Is<InLoop>() || lifted.Is<Boxed>() || IsHandle(type.dtype)) return;
  const int first = lifted.Is<Uniform>() || lifted.Is<Packed>() ? 0 : 1;
  const auto add = [&](Dim size, int axis) {
    if (size.is_symbol())
      sources_.try_emplace(size, Source{lifted.value(), first + axis});
  };
  const std::vector<int> varying = lifted.varying_axes();
  if (varying.empty()) add(type.shape.symbol(), 0);
  for (int axis = 0; axis < type.shape.rank(); ++axis) {
    if (std::ranges::count(varying, axis) == 0) add(type.shape.dim(axis), axis);
  }
}

bool SizeTable::Has(const Shape& shape) const {
  if (!shape.has_rank()) return Has(shape.symbol());
  return std::ranges::all_of(shape.dims(), [&](Dim size) { return Has(size); });
}

bool SizeTable::HasElements(const TensorType& type) const {
  return type.elements && IsInteger(type.dtype) && type.shape.rank() <= 1 &&
         std::ranges::all_of(*type.elements,
                             [&](Dim size) { return Has(size); });
}

Value SizeTable::Elements(Builder& b, const TensorType& type) const {
  std::vector<Value> sizes;
  for (const Dim size : *type.elements)
    sizes.push_back(size.known() ? b.Constant(size.value(), type.dtype)
                                 : b.Cast(Size(b, size), type.dtype));
  return type.shape.rank() == 0 ? sizes[0] : b.Op("Pack", sizes);
}

Value SizeTable::Size(Builder& b, Dim size) const {
  if (size.known()) return b.Constant(size.value(), DType::kInt32);
  const auto source = sources_.find(size);
  return source == sources_.end()
             ? FailForShape(b)
             : b.DimOf(source->second.tensor, source->second.axis);
}

Value SizeTable::ShapeVector(Builder& b, const Shape& shape) const {
  if (!Has(shape)) return FailForShape(b);
  if (!shape.has_rank()) {
    const Source& source = sources_.at(shape.symbol());
    return b.DimsOf(source.tensor, source.axis);
  }
  Operands sizes;
  for (const Dim size : shape.dims()) sizes.emplace_back(Size(b, size));
  return b.Vector(sizes);
}

}  // namespace hoist
