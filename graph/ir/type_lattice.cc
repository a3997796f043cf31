#include "hoist/graph/ir/type_lattice.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hoist {
namespace {

HandleType Join(const HandleType& a, const HandleType& b) {
  HandleType joined{a.kind,
                    {},
                    Join(a.length, b.length),
                    a.blank && b.blank,
                    Join(a.element_shape, b.element_shape)};
  if (a.blank == b.blank) {
    joined.item = Join(a.item, b.item);
    return joined;
  }
  // A blank list has no item that could disagree, but its gaps read as zeros.
  const HandleType& blank = a.blank ? a : b;
  joined.item = a.blank ? b.item : a.item;
  if (blank.length != 0) joined.item.elements = nullptr;
  return joined;
}

template <typename T>
void AppendBytes(const T& value, std::string& key) {
  key.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

void AppendKey(const TensorType& type, std::string& key) {
  AppendBytes(type.dtype, key);
  AppendBytes(type.shape.rank(), key);
  AppendBytes(type.shape.symbol(), key);
  for (const Dim dim : type.shape.dims()) AppendBytes(dim, key);
  AppendBytes(type.elements != nullptr, key);
  if (type.elements) {
    for (const Dim element : *type.elements) AppendBytes(element, key);
  }
  AppendBytes(type.handle != nullptr, key);
  if (type.handle) {
    AppendBytes(type.handle->kind, key);
    AppendBytes(type.handle->length, key);
    AppendBytes(type.handle->blank, key);
    AppendKey(type.handle->item, key);
    AppendKey(type.handle->element_shape, key);
  }
}

void ReplaceUnknowns(Dims& dims, absl::FunctionRef<Dim(Dim)> replace) {
  for (Dim& dim : dims) {
    if (!dim.known()) dim = replace(dim);
  }
}

}  // namespace

std::optional<std::vector<int64_t>> TensorType::Ints() const {
  return elements ? KnownValues(*elements) : std::nullopt;
}

std::optional<int64_t> TensorType::Int() const {
  if (!elements || elements->size() != 1 || !elements->front().known())
    return std::nullopt;
  return elements->front().value();
}

const HandleType* HandleOf(const TensorType& type, HandleType::Kind kind) {
  return type.handle && type.handle->kind == kind ? type.handle.get() : nullptr;
}

TensorType TypeOfHandle(HandleType handle) {
  return {.dtype = handle.kind == HandleType::Kind::kVariable ? DType::kResource
                                                              : DType::kVariant,
          .shape = Shape::Scalar(),
          .handle = std::make_shared<HandleType>(std::move(handle))};
}

void SetElements(TensorType& type, Dims elements) {
  type.elements = nullptr;
  const bool followed = type.dtype == DType::kInt32 ||
                        type.dtype == DType::kInt64 ||
                        type.dtype == DType::kBool;
  if (!followed || elements.size() > kMaxKnownElements ||
      !type.shape.IsFullyKnown() ||
      type.shape.NumElements() != std::ssize(elements)) {
    return;
  }
  for (Dim& element : elements) {
    // What overflows is for TensorFlow to compute.
    if (type.dtype == DType::kInt32 && !std::in_range<int32_t>(element.value()))
      element = Dim();
  }
  if (elements.empty() ||
      std::ranges::any_of(elements, [](Dim dim) { return dim != Dim(); })) {
    type.elements = std::make_shared<Dims>(std::move(elements));
  }
}

TensorType Join(const TensorType& a, const TensorType& b) {
  TensorType joined{a.dtype == b.dtype ? a.dtype : DType::kUnknown,
                    Join(a.shape, b.shape)};
  if (a.elements && b.elements && a.shape == b.shape) {
    Dims elements = *a.elements;
    for (int i = 0; i < elements.size(); ++i)
      elements[i] = Join(elements[i], (*b.elements)[i]);
    SetElements(joined, std::move(elements));
  }
  if (a.handle && b.handle && a.handle->kind == b.handle->kind) {
    joined.handle = std::make_shared<HandleType>(Join(*a.handle, *b.handle));
  }
  return joined;
}

void ReplaceUnknowns(TensorType& type, absl::FunctionRef<Dim(Dim)> replace) {
  if (!type.shape.has_rank()) {
    type.shape = Shape::Symbolic(replace(type.shape.symbol()));
  } else if (!type.shape.IsFullyKnown()) {
    Dims dims = type.shape.dims();
    ReplaceUnknowns(dims, replace);
    type.shape = Shape(std::move(dims));
  }
  if (type.elements && std::ranges::any_of(*type.elements, &Dim::is_symbol)) {
    Dims elements = *type.elements;
    for (Dim& element : elements) {
      if (element.is_symbol()) element = replace(element);
    }
    SetElements(type, std::move(elements));
  }
  if (type.handle) {
    // The items of a list need not agree, so their unknown sizes get no symbol.
    const auto keep_unknown = [&](Dim dim) {
      return dim.is_symbol() ? replace(dim) : dim;
    };
    HandleType handle = *type.handle;
    ReplaceUnknowns(handle.item, keep_unknown);
    ReplaceUnknowns(handle.element_shape, keep_unknown);
    handle.length = keep_unknown(handle.length);
    type.handle = std::make_shared<HandleType>(std::move(handle));
  }
}

void ForEachUnknown(const Shape& shape, absl::FunctionRef<void(Dim)> visit) {
  if (!shape.has_rank()) visit(shape.symbol());
  for (const Dim dim : shape.dims()) {
    if (!dim.known()) visit(dim);
  }
}

TensorType WithoutSymbols(TensorType type) {
  ReplaceUnknowns(type, [](Dim) { return Dim(); });
  return type;
}

CanonicalTypes::CanonicalTypes(absl::Span<const TensorType> originals)
    : types(originals.begin(), originals.end()) {
  absl::flat_hash_map<Dim, Dim> renamed;
  for (TensorType& type : types) {
    ReplaceUnknowns(type, [&](Dim dim) {
      if (!dim.is_symbol()) return dim;
      const auto [entry, is_new] =
          renamed.emplace(dim, Dim::Symbol(std::ssize(renamed)));
      if (is_new) original_symbols.push_back(dim);
      return entry->second;
    });
  }
}

std::string TypeKey(absl::Span<const TensorType> types) {
  std::string key;
  for (const TensorType& type : types) AppendKey(type, key);
  return key;
}

}  // namespace hoist
