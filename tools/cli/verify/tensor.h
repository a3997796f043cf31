// Tensors with their values, for running graphs.

#ifndef HOIST_TOOLS_CLI_VERIFY_TENSOR_H_
#define HOIST_TOOLS_CLI_VERIFY_TENSOR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "hoist/graph/ir/dtype.h"

namespace hoist {

struct Tensor {
  int64_t size() const;

  DType dtype = DType::kUnknown;
  std::vector<int64_t> shape;
  // The elements in row-major order: in `strings` for that dtype, or else
  // `bytes`.
  std::string bytes;
  std::vector<std::string> strings;
};

// Values that most graphs accept: floats between 0 and 1, and integers, also as
// text, from 0 to 2. They depend only on the arguments.
Tensor ArbitraryTensor(DType dtype, std::vector<int64_t> shape, int seed);

// Reads a file that numpy.save() wrote.
absl::StatusOr<Tensor> ReadNpy(const std::string& path);

struct Difference {
  // Infinite if the shapes, or two strings, differ.
  double largest = 0;
  bool is_beyond_rounding = false;
};
Difference Compare(const Tensor& expected, const Tensor& actual);

}  // namespace hoist

#endif  // HOIST_TOOLS_CLI_VERIFY_TENSOR_H_
