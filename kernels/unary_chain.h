// Applies a chain of elementwise ops in one pass over memory, with the widest
// SIMD instructions that the processor has. It does not need TensorFlow.
//
//   absl::StatusOr<hoist::UnaryChain> chain =
//       hoist::UnaryChain::Compose({"Tanh", "Relu"});
//   absl::Status status = chain->Apply(input, absl::MakeSpan(output));
//
// docs/unary_kernel.md lists the ops and their errors.

#ifndef HOIST_KERNELS_UNARY_CHAIN_H_
#define HOIST_KERNELS_UNARY_CHAIN_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"

namespace hoist {

// The bits of an IEEE 754 binary16 number.
struct Half {
  uint16_t bits;
};

// Immutable, so threads may share one.
class UnaryChain {
 public:
  // The ops have TensorFlow's names, and the first is applied first.
  static absl::StatusOr<UnaryChain> Compose(
      absl::Span<const std::string> op_names);

  // `output` must have the size of `input`, and either be the same memory or
  // not overlap it. A large input is shared among up to `max_threads` threads;
  // 0 stands for one on each core. The results do not depend on that.
  absl::Status Apply(absl::Span<const float> input, absl::Span<float> output,
                     int max_threads = 0) const;
  absl::Status Apply(absl::Span<const double> input, absl::Span<double> output,
                     int max_threads = 0) const;
  // Computes each op in float, and rounds its result to half.
  absl::Status Apply(absl::Span<const Half> input, absl::Span<Half> output,
                     int max_threads = 0) const;

 private:
  UnaryChain() = default;

  std::vector<uint8_t> ops_;
};

}  // namespace hoist

#endif  // HOIST_KERNELS_UNARY_CHAIN_H_
