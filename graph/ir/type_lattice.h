// Combining, comparing and renaming what is known of tensors.

#ifndef HOIST_GRAPH_IR_TYPE_LATTICE_H_
#define HOIST_GRAPH_IR_TYPE_LATTICE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/tensor_type.h"

namespace hoist {

// Larger tensors are not followed element by element.
inline constexpr int kMaxKnownElements = 64;

struct HandleType {
  enum class Kind : uint8_t { kVariable, kList, kOptional };

  Kind kind;
  // The variable's value, every item of the list, or the optional's one value.
  TensorType item;
  // The number of items in a list; 0 or 1 for an optional.
  Dim length;
  // Whether nothing has been stored yet. `item` is then only what was declared.
  bool blank = false;
  // The `element_shape` that a list was created with, as an int32 tensor.
  TensorType element_shape;
};

// The handle type of `type`, if it is of that kind.
const HandleType* HandleOf(const TensorType& type, HandleType::Kind kind);
inline const HandleType* ListOf(const TensorType& type) {
  return HandleOf(type, HandleType::Kind::kList);
}
inline const HandleType* OptionalOf(const TensorType& type) {
  return HandleOf(type, HandleType::Kind::kOptional);
}

// The type of a scalar handle.
TensorType TypeOfHandle(HandleType handle);

// Records `elements`, if tensors of that dtype and shape have theirs followed.
void SetElements(TensorType& type, Dims elements);

// What is known of a tensor that has one type or the other.
TensorType Join(const TensorType& a, const TensorType& b);

// Replaces each size and element that is not known by `replace` of it.
void ReplaceUnknowns(TensorType& type, absl::FunctionRef<Dim(Dim)> replace);

// Calls `visit` for each size of `shape` that is not known, or for its symbol.
void ForEachUnknown(const Shape& shape, absl::FunctionRef<void(Dim)> visit);

TensorType WithoutSymbols(TensorType type);

// Types whose symbols are numbered in order of appearance, so that calls which
// differ only in their symbols can share one analysis.
struct CanonicalTypes {
  explicit CanonicalTypes(absl::Span<const TensorType> originals);

  std::vector<TensorType> types;
  // The symbol that Dim::Symbol(i) replaced.
  std::vector<Dim> original_symbols;
};

// Bytes that are equal exactly when the types say the same.
std::string TypeKey(absl::Span<const TensorType> types);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_TYPE_LATTICE_H_
