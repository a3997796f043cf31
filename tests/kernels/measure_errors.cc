// Prints each op's largest error, for docs/unary_kernel.md.
//
//   tools/bazel run //tests/kernels:measure_errors -- FLOAT_SAMPLES
//   DOUBLE_SAMPLES

#include <cstdint>
#include <iostream>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "hoist/kernels/blocks.h"
#include "hoist/tests/kernels/math/accuracy.h"

int main(int argc, char** argv) {
  uint64_t floats = 0;
  uint64_t doubles = 0;
  if (argc != 3 || !absl::SimpleAtoi(argv[1], &floats) ||
      !absl::SimpleAtoi(argv[2], &doubles) || floats < 2 || doubles < 2) {
    std::cerr << "Give the numbers of floats and of doubles to try.\n";
    return 1;
  }
  for (const std::string_view op : hoist::kUnaryOpNames) {
    std::cout << absl::StreamFormat(
                     "| %s | %.2f | %.2f |\n", op,
                     hoist::LargestError<float>(std::string(op), floats).ulps,
                     hoist::LargestError<double>(std::string(op), doubles).ulps)
              << std::flush;
  }
}
