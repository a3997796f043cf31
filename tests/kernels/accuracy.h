// Measures the kernel against a higher precision.

#ifndef HOIST_TESTS_KERNELS_ACCURACY_H_
#define HOIST_TESTS_KERNELS_ACCURACY_H_

#include <cstdint>
#include <string>

namespace hoist {

struct Error {
  // In units of the last place. Infinite if the kind of result is wrong: a
  // number for a NaN, say.
  double ulps = 0;
  double argument = 0;
};

// The largest error over about `samples` normal numbers of type T, which are
// spread evenly over all of them, and over a list of hard ones.
template <typename T>
Error LargestError(const std::string& op, uint64_t samples);

}  // namespace hoist

#endif  // HOIST_TESTS_KERNELS_ACCURACY_H_
