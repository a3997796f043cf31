// A row program, ready to run.

#ifndef HOIST_KERNELS_ROWS_EXECUTABLE_H_
#define HOIST_KERNELS_ROWS_EXECUTABLE_H_

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/kernels/rows/format/effort.h"
#include "hoist/kernels/rows/format/program.h"
#include "hoist/kernels/rows/format/scratch.h"
#include "hoist/kernels/rows/format/validate.h"
#include "hoist/kernels/rows/plan.h"
#include "hoist/kernels/rows/tile.h"

namespace hoist::rows {

// A row-major tensor.
struct Argument {
  Type type;
  Sizes shape;
  const void* data;
};

struct RunOptions {
  // 0 stands for one on each core. The results do not depend on it.
  int max_threads = 0;
  // If one tile loops for longer, the run fails with kDeadlineExceeded.
  Seconds patience = Seconds::max();
};

// Threads may share one.
class Executable {
 public:
  static absl::StatusOr<std::unique_ptr<Executable>> Load(
      std::string_view encoded);

  absl::Span<const Buffer* const> outputs() const { return outputs_; }

  // The axes that inputs have in front of a row's, broadcast together. Each
  // output has them too. It fails unless the program takes these `inputs`.
  absl::StatusOr<Sizes> LeadingShape(absl::Span<const Argument> inputs) const;

  // `outputs` have room for all rows.
  absl::Status Run(absl::Span<const Argument> inputs,
                   absl::Span<void* const> outputs,
                   const RunOptions& options) const;

 private:
  struct LazyPlan {
    std::once_flag made;
    Plan plan;
  };

  explicit Executable(Program program);

  const Plan& PlanFor(int64_t packs) const;

  const Program program_;
  const ScratchLayout layout_;
  const Effort effort_;
  std::vector<const Buffer*> inputs_;
  std::vector<const Buffer*> outputs_;
  std::vector<const Buffer*> tensors_;
  // For tiles of 1, 2, 4... packs.
  mutable std::array<LazyPlan, std::bit_width(unsigned{kMostPacks})> plans_;
};

}  // namespace hoist::rows

#endif  // HOIST_KERNELS_ROWS_EXECUTABLE_H_
