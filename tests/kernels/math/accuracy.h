// Measures the kernel against a higher precision.

#ifndef HOIST_TESTS_KERNELS_MATH_ACCURACY_H_
#define HOIST_TESTS_KERNELS_MATH_ACCURACY_H_

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "hoist/kernels/unary_chain.h"

namespace hoist {

struct Error {
  // In units of the last place. Infinite if the kind of result is wrong: a
  // number for a NaN, say.
  double ulps = 0;
  double argument = 0;
};

template <typename T>
using Compute = absl::FunctionRef<void(absl::Span<const T>, absl::Span<T>)>;

// The largest error of `compute`, which stands for `op`, over about `samples`
// normal numbers of type T. They are spread evenly over all of them, and a list
// of hard ones is added.
template <typename T>
Error LargestError(const std::string& op, uint64_t samples, Compute<T> compute);

// That of the kernel.
template <typename T>
Error LargestError(const std::string& op, uint64_t samples) {
  const UnaryChain chain = *UnaryChain::Compose({op});
  return LargestError<T>(op, samples,
                         [&](absl::Span<const T> from, absl::Span<T> to) {
                           chain.Apply(from, to, 1).IgnoreError();
                         });
}

}  // namespace hoist

#endif  // HOIST_TESTS_KERNELS_MATH_ACCURACY_H_
