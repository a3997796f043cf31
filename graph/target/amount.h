#ifndef HOIST_GRAPH_TARGET_AMOUNT_H_
#define HOIST_GRAPH_TARGET_AMOUNT_H_

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/shape.h"

namespace hoist {

// A number of elements, bytes or nanoseconds, as a polynomial in the sizes that
// are not known. Dim() stands for any size that has no symbol of its own here.
class Amount {
 public:
  struct Term {
    double factor;
    Dims sizes;
  };

  // NOLINTNEXTLINE(google-explicit-constructor)
  Amount(double constant = 0) : constant_(constant) {}
  static Amount Of(Dim size);

  double constant() const { return constant_; }
  absl::Span<const Term> terms() const { return terms_; }
  bool is_zero() const { return At(1) == 0; }

  // Its value if each size is `size`.
  double At(double size) const;
  // The same amount, with Dim() for each symbol.
  Amount WithoutSymbols() const;

  Amount& operator+=(const Amount& other);
  friend Amount operator+(Amount a, const Amount& b) { return a += b; }
  friend Amount operator*(const Amount& a, const Amount& b);
  // Term by term, and so at least either for any sizes.
  friend Amount Max(Amount a, const Amount& b);

 private:
  double& FactorOf(const Dims& sizes);

  double constant_;
  absl::InlinedVector<Term, 1> terms_;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_AMOUNT_H_
