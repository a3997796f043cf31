#include "hoist/kernels/unary_chain.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/kernels/blocks.h"
#include "hoist/kernels/parallel.h"

namespace hoist {

namespace {

// In elements times ops: what a thread takes at a time, and the least that is
// worth waking one for.
constexpr size_t kWorkPerTask = 1 << 16;
constexpr size_t kWorkPerThread = 1 << 18;

template <typename T>
absl::Status ApplyOps(absl::Span<const uint8_t> ops, absl::Span<const T> input,
                      absl::Span<T> output, int max_threads) {
  if (input.size() != output.size())
    return absl::InvalidArgumentError(
        absl::StrCat("the input has ", input.size(),
                     " elements, but the output ", output.size()));
  const std::less<const T*> before;
  if (input.data() != output.data() && before(input.begin(), output.end()) &&
      before(output.begin(), input.end()))
    return absl::InvalidArgumentError(
        "the input and the output overlap, but are not the same");

  const size_t threads = std::min<size_t>(
      ThreadsWithin(max_threads), input.size() * ops.size() / kWorkPerThread);
  if (threads <= 1) {
    RunBlocks(ops, input.data(), output.data(), input.size());
    return absl::OkStatus();
  }
  constexpr size_t kAlignment = 1024;
  const size_t step = (kWorkPerTask / ops.size() / kAlignment + 1) * kAlignment;
  ParallelFor((input.size() + step - 1) / step, static_cast<int>(threads) - 1,
              [&](size_t task) {
                const size_t first = task * step;
                RunBlocks(ops, &input[first], &output[first],
                          std::min(step, input.size() - first));
              });
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<UnaryChain> UnaryChain::Compose(
    absl::Span<const std::string> op_names) {
  if (op_names.empty())
    return absl::InvalidArgumentError("a chain needs at least one op");
  UnaryChain chain;
  for (const std::string& name : op_names) {
    const auto* op = std::ranges::find(kUnaryOpNames, name);
    if (op == std::end(kUnaryOpNames))
      return absl::InvalidArgumentError(
          absl::StrCat("'", name, "' is not one of the unary ops: ",
                       absl::StrJoin(kUnaryOpNames, ", ")));
    chain.ops_.push_back(static_cast<uint8_t>(op - kUnaryOpNames));
  }
  return chain;
}

absl::Status UnaryChain::Apply(absl::Span<const float> input,
                               absl::Span<float> output,
                               int max_threads) const {
  return ApplyOps(ops_, input, output, max_threads);
}

absl::Status UnaryChain::Apply(absl::Span<const double> input,
                               absl::Span<double> output,
                               int max_threads) const {
  return ApplyOps(ops_, input, output, max_threads);
}

absl::Status UnaryChain::Apply(absl::Span<const Half> input,
                               absl::Span<Half> output, int max_threads) const {
  return ApplyOps(ops_, input, output, max_threads);
}

}  // namespace hoist
