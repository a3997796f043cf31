#include "hoist/graph/target/amount.h"

#include <algorithm>
#include <cmath>

namespace hoist {

Amount Amount::Of(Dim size) {
  if (size.known()) return static_cast<double>(size.value());
  Amount amount;
  amount.FactorOf({size}) = 1;
  return amount;
}

double Amount::At(double size) const {
  double sum = constant_;
  for (const Term& term : terms_)
    sum += term.factor * std::pow(size, term.sizes.size());
  return sum;
}

Amount Amount::WithoutSymbols() const {
  Amount amount = constant_;
  for (const Term& term : terms_)
    amount.FactorOf(Dims(term.sizes.size())) += term.factor;
  return amount;
}

Amount& Amount::operator+=(const Amount& other) {
  constant_ += other.constant_;
  for (const Term& term : other.terms_) FactorOf(term.sizes) += term.factor;
  return *this;
}

Amount operator*(const Amount& a, const Amount& b) {
  Amount product = a.constant_ * b.constant_;
  const auto add = [&](const Dims& sizes, double factor) {
    if (factor != 0) product.FactorOf(sizes) += factor;
  };
  for (const Amount::Term& y : b.terms_) add(y.sizes, a.constant_ * y.factor);
  for (const Amount::Term& x : a.terms_) {
    add(x.sizes, x.factor * b.constant_);
    for (const Amount::Term& y : b.terms_) {
      Dims sizes = x.sizes;
      sizes.insert(sizes.end(), y.sizes.begin(), y.sizes.end());
      add(sizes, x.factor * y.factor);
    }
  }
  return product;
}

Amount Max(Amount a, const Amount& b) {
  a.constant_ = std::max(a.constant_, b.constant_);
  for (const Amount::Term& term : b.terms_) {
    double& factor = a.FactorOf(term.sizes);
    factor = std::max(factor, term.factor);
  }
  return a;
}

double& Amount::FactorOf(const Dims& sizes) {
  for (Term& term : terms_) {
    if (std::ranges::is_permutation(term.sizes, sizes)) return term.factor;
  }
  return terms_.emplace_back(Term{0, sizes}).factor;
}

}  // namespace hoist
