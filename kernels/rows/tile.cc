#include "hoist/kernels/rows/tile.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"

namespace hoist::rows {
namespace {

using Operands = std::array<std::byte*, kMostOperands>;

void RunAround(const Step& step, size_t level, Operands at, int rows) {
  const Axis& axis = step.around[level];
  for (int64_t i = 0; i < axis.count; ++i) {
    if (level + 1 < step.around.size()) {
      RunAround(step, level + 1, at, rows);
    } else {
      step.loop(step.nest, at[0], at[1], at[2], at[3], rows);
    }
    for (int k = 0; k < kMostOperands; ++k) at[k] += axis.strides[k];
  }
}

size_t BytesFor(const Plan& plan, absl::Span<const TensorMemory> tensors) {
  size_t bytes = plan.scratch_bytes + 1;
  for (const TensorMemory& tensor : tensors)
    bytes += tensor.StagingBytes(plan.rows());
  return bytes;
}

// Looks at the clock only now and then.
class LoopTimer {
 public:
  bool HasRunFor(Seconds limit) {
    if (++rounds_ % 256 != 0) return false;
    const auto now = std::chrono::steady_clock::now();
    if (rounds_ == 256) start_ = now;
    return now - start_ > limit;
  }

 private:
  uint64_t rounds_ = 0;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace

Tile::Tile(const Program& program, const Plan& plan,
           absl::Span<const TensorMemory> tensors, Seconds patience)
    : program_(program),
      plan_(plan),
      tensors_(tensors),
      patience_(patience),
      scratch_(hwy::AllocateAligned<std::byte>(BytesFor(plan, tensors))),
      bases_({nullptr, scratch_.get()}) {
  if (scratch_ == nullptr) return;
  // A program may read what it has not written.
  std::fill_n(scratch_.get(), plan.scratch_bytes, std::byte{});
  std::byte* next = scratch_.get() + plan.scratch_bytes;
  for (const TensorMemory& tensor : tensors) {
    bases_.push_back(tensor.Rows(0, 0, next));
    staging_.push_back(
        std::exchange(next, next + tensor.StagingBytes(plan.rows())));
  }
  // Loads cannot fail.
  Walk(plan.setup, 0, 1).IgnoreError();
}

absl::Status Tile::Run(int64_t first, int64_t end) {
  if (scratch_ == nullptr)
    return absl::ResourceExhaustedError("there is no memory for a tile");
  for (; first < end; first += plan_.rows()) {
    const auto rows = static_cast<int>(std::min(plan_.rows(), end - first));
    for (size_t i = 0; i < tensors_.size(); ++i)
      bases_[Address::kFirstTensor + i] =
          tensors_[i].Rows(first, rows, staging_[i]);
    if (absl::Status status = Walk(plan_.body, first, rows); !status.ok())
      return status;
  }
  return absl::OkStatus();
}

absl::Status Tile::Walk(const std::vector<Step>& steps, int64_t first,
                        int rows) {
  const auto holds = [&](const Step& step) {
    return plan_.any_lane(At(step.operands[0]),
                          static_cast<int>(step.nest.outer.count));
  };
  LoopTimer timer;
  const Step* const end = steps.data() + steps.size();
  for (const Step* next = steps.data(); next != end;) {
    const Step& step = *next++;
    if (step.kind == Step::Kind::kRun) [[likely]] {
      step.loop(step.nest, At(step.operands[0]), At(step.operands[1]),
                At(step.operands[2]), At(step.operands[3]), rows);
    } else if (step.kind == Step::Kind::kRunNested) {
      RunNested(step, rows);
    } else if (step.kind == Step::Kind::kSkip) {
      if (!holds(step)) next = steps.data() + step.target;
    } else if (step.kind == Step::Kind::kRepeat) {
      if (timer.HasRunFor(patience_))
        return absl::DeadlineExceededError("a loop has not ended");
      next = steps.data() + step.target;
    } else if (holds(step)) {
      return Failure(step, first, rows);
    }
  }
  return absl::OkStatus();
}

void Tile::RunNested(const Step& step, int rows) const {
  Operands at;
  std::ranges::transform(step.operands, at.begin(),
                         [&](const Address& address) { return At(address); });
  if (const std::optional<Shift>& shift = step.shift) {
    const int32_t offset = *reinterpret_cast<int32_t*>(At(shift->offset));
    at[shift->operand] +=
        std::clamp(offset, shift->lowest, shift->highest) * shift->cell_bytes;
  }
  if (step.around.empty())
    return step.loop(step.nest, at[0], at[1], at[2], at[3], rows);
  RunAround(step, 0, at, rows);
}

absl::Status Tile::Failure(const Step& step, int64_t first, int rows) const {
  const auto* lanes = reinterpret_cast<int32_t*>(At(step.operands[0]));
  const int64_t lane =
      std::find_if(lanes, lanes + step.nest.outer.count * kPackLanes,
                   [](int32_t holds) { return holds != 0; }) -
      lanes;
  return absl::InvalidArgumentError(
      absl::StrCat(program_.messages[step.target], " (in row ",
                   first + std::min<int64_t>(lane, rows - 1), ")"));
}

}  // namespace hoist::rows
