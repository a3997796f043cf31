// Operations on arrays. They broadcast as NumPy's do, and emit instructions.

#ifndef HOIST_COMPILER_CODE_ARITHMETIC_H_
#define HOIST_COMPILER_CODE_ARITHMETIC_H_

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "absl/types/span.h"
#include "hoist/compiler/code/array.h"

namespace hoist::compiler {

// An array, or a literal that takes the type of the other operand.
class Term {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Term(const Array& array) : array_(&array) {}
  Term(double literal) : literal_(literal) {}
  // NOLINTEND(google-explicit-constructor)

  Array Beside(const Term& other) const;

 private:
  const Array* array_ = nullptr;
  double literal_ = 0;
};

Sizes BroadcastShape(absl::Span<const Array> arrays);

// Any pointwise opcode of two operands.
Array Apply(Opcode opcode, Term a, Term b);
Array Apply(rows::Function function, const Array& x);

inline Array operator+(Term a, Term b) { return Apply(Opcode::kAdd, a, b); }
inline Array operator-(Term a, Term b) { return Apply(Opcode::kSub, a, b); }
inline Array operator*(Term a, Term b) { return Apply(Opcode::kMul, a, b); }
inline Array operator/(Term a, Term b) { return Apply(Opcode::kDiv, a, b); }
inline Array operator&(Term a, Term b) { return Apply(Opcode::kAnd, a, b); }
inline Array operator|(Term a, Term b) { return Apply(Opcode::kOr, a, b); }
inline Array operator^(Term a, Term b) { return Apply(Opcode::kXor, a, b); }
inline Array operator<(Term a, Term b) { return Apply(Opcode::kLess, a, b); }
inline Array operator>(Term a, Term b) { return b < a; }
inline Array operator<=(Term a, Term b) {
  return Apply(Opcode::kLessEqual, a, b);
}
inline Array operator>=(Term a, Term b) { return b <= a; }
inline Array operator!(const Array& x) { return x ^ 1; }
Array operator-(const Array& x);

inline Array Equal(Term a, Term b) { return Apply(Opcode::kEqual, a, b); }
inline Array NotEqual(Term a, Term b) { return Apply(Opcode::kNotEqual, a, b); }
inline Array Max(Term a, Term b) { return Apply(Opcode::kMax, a, b); }
inline Array Min(Term a, Term b) { return Apply(Opcode::kMin, a, b); }
inline Array Exp(const Array& x) { return Apply(rows::Function::kExp, x); }
inline Array Log(const Array& x) { return Apply(rows::Function::kLog, x); }
inline Array Sqrt(const Array& x) { return Apply(rows::Function::kSqrt, x); }
Array Abs(const Array& x);

// One of `then` and `otherwise` is an array.
Array Select(const Array& condition, Term then, Term otherwise);
Array Cast(const Array& x, Type type);

// Without `axes`, which are distinct. `opcode` is one of those that fold.
Array Reduce(Opcode opcode, const Array& x, absl::Span<const int64_t> axes);
// Of all its elements.
Array Any(const Array& x);
// The sums of the products along the last axis.
Array Dot(const Array& a, const Array& b);

Array Concat(absl::Span<const Array> parts, int axis);
Array Stack(absl::Span<const Array> parts, int axis);

// Each cell of `window` is read so many cells of its buffer further on as the
// int32 `offsets` say.
Array Gather(const Array& window, const Array& offsets);
// The same for writing, with kScatter or kScatterAdd. The window is of an array
// from Emitter::Own().
void Scatter(Opcode opcode, const Array& window, const Array& offsets,
             const Array& values, std::optional<Array> mask = std::nullopt);

}  // namespace hoist::compiler

#endif  // HOIST_COMPILER_CODE_ARITHMETIC_H_
