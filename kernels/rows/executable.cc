#include "hoist/kernels/rows/executable.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "hoist/kernels/parallel.h"
#include "hoist/kernels/rows/format/encoding.h"

namespace hoist::rows {
namespace {

// What a tile may fill of the first and the second level of cache.
constexpr double kNearBytes = 24 << 10;
constexpr double kFarBytes = 256 << 10;
// In cycles: the least that pays for dispatching a step, for taking rows from
// the other threads, and for waking one.
constexpr double kCyclesPerStep = 32;
constexpr double kCyclesPerTask = 20e3;
constexpr double kCyclesPerThread = 100e3;

// A tile leaves the nearest cache only if its steps would be too short there.
double BestPacks(const ScratchLayout& layout, const Effort& effort) {
  const double pack_bytes = 4.0 * kPackLanes * (layout.row_words + 1);
  return std::max(
      kNearBytes / pack_bytes,
      std::min(kFarBytes / pack_bytes,
               kCyclesPerStep * effort.steps / (effort.cycles + 1)));
}

// Times the bytes of a row, it fits an int64.
constexpr double kMostRows = 0x1p36;

absl::Span<const int64_t> LeadingAxes(const Argument& input,
                                      const Buffer& row) {
  const size_t rank = input.shape.size();
  return {input.shape.data(),
          row.varies() ? rank - std::min(rank, row.shape.size()) : 0};
}

bool BroadcastInto(Sizes& all, absl::Span<const int64_t> own) {
  if (own.size() > all.size())
    all.insert(all.begin(), own.size() - all.size(), 1);
  for (auto size = all.end() - own.size(); const int64_t theirs : own) {
    if (*size == 1) *size = theirs;
    if (*size++ != theirs && theirs != 1) return false;
  }
  return true;
}

std::string Describe(Type type, absl::Span<const int64_t> shape,
                     bool has_rows = false) {
  constexpr std::string_view kNames[] = {"float32", "float64", "int32",
                                         "int64",   "uint8",   "bool"};
  return absl::StrCat(kNames[static_cast<int>(type)], "[",
                      !has_rows       ? ""
                      : shape.empty() ? "rows"
                                      : "rows,",
                      absl::StrJoin(shape, ","), "]");
}

}  // namespace

absl::StatusOr<std::unique_ptr<Executable>> Executable::Load(
    std::string_view encoded) {
  absl::StatusOr<Program> program = Decode(encoded);
  if (!program.ok()) return program.status();
  return std::unique_ptr<Executable>(new Executable(*std::move(program)));
}

Executable::Executable(Program program)
    : program_(std::move(program)),
      layout_(LayOutScratch(program_)),
      effort_(EffortOf(program_, program_.body)) {
  for (const Buffer& buffer : program_.buffers) {
    if (buffer.is_input()) inputs_.push_back(&buffer);
    if (buffer.space == Space::kOutput) outputs_.push_back(&buffer);
    if (!buffer.is_scratch()) tensors_.push_back(&buffer);
  }
}

absl::StatusOr<Sizes> Executable::LeadingShape(
    absl::Span<const Argument> inputs) const {
  if (inputs.size() != inputs_.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the row program takes ", inputs_.size(),
                     " inputs, and was given ", inputs.size()));
  }
  Sizes all;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Buffer& wanted = *inputs_[i];
    const absl::Span<const int64_t> shape = inputs[i].shape;
    const absl::Span<const int64_t> own = LeadingAxes(inputs[i], wanted);
    if (inputs[i].type != wanted.type ||
        shape.subspan(own.size()) != wanted.shape) {
      return absl::InvalidArgumentError(absl::StrCat(
          "input ", i, " of the row program is ",
          Describe(inputs[i].type, shape), ", but it was compiled for ",
          Describe(wanted.type, wanted.shape, wanted.varies())));
    }
    if (!BroadcastInto(all, own)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the rows [", absl::StrJoin(own, ","), "] of input ", i,
                       " do not broadcast with those of the inputs before it"));
    }
  }
  if (std::accumulate(all.begin(), all.end(), 1.0,
                      [](double rows, int64_t size) {
                        return rows * std::max<int64_t>(size, 1);
                      }) > kMostRows)
    return absl::ResourceExhaustedError(
        "the inputs broadcast to too many rows");
  return all;
}

const Plan& Executable::PlanFor(int64_t packs) const {
  const auto most = static_cast<unsigned>(std::clamp<double>(
      std::min<double>(packs, BestPacks(layout_, effort_)), 1, kMostPacks));
  LazyPlan& lazy = plans_[std::bit_width(most) - 1];
  std::call_once(lazy.made, [&] {
    lazy.plan =
        MakePlan(program_, layout_, static_cast<int>(std::bit_floor(most)));
  });
  return lazy.plan;
}

absl::Status Executable::Run(absl::Span<const Argument> inputs,
                             absl::Span<void* const> outputs,
                             const RunOptions& options) const {
  const absl::StatusOr<Sizes> leading = LeadingShape(inputs);
  if (!leading.ok() || Product(*leading) == 0) return leading.status();
  const int64_t rows = Product(*leading);

  absl::InlinedVector<TensorMemory, 16> tensors;
  for (size_t input = 0, output = 0; const Buffer* buffer : tensors_) {
    const int64_t row_bytes =
        buffer->varies() ? buffer->cells() * ByteSize(buffer->type) : 0;
    if (!buffer->is_input()) {
      tensors.emplace_back(
          buffer->varies() ? outputs[output++] : buffer->bytes.data(),
          row_bytes);
      continue;
    }
    const Argument& argument = inputs[input++];
    tensors.emplace_back(argument.data, row_bytes);
    if (const auto own = LeadingAxes(argument, *buffer);
        buffer->varies() && Product(own) != rows)
      tensors.back().Broadcast(own, *leading);
  }

  const int64_t packs = (rows + kPackLanes - 1) / kPackLanes;
  const int threads = static_cast<int>(std::min<double>(
      {1.0 * ThreadsWithin(options.max_threads), 1.0 * packs,
       std::max(1.0, packs * effort_.cycles / kCyclesPerThread)}));
  const Plan& plan = PlanFor(packs / threads);
  if (threads == 1)
    return Tile(program_, plan, tensors, options.patience).Run(0, rows);

  const int64_t task_rows =
      plan.rows() *
      static_cast<int64_t>(1 + kCyclesPerTask / (effort_.cycles * plan.packs));
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::pair<int64_t, absl::Status> first_failure(rows, absl::OkStatus());
  ParallelFor(threads, threads - 1, [&](size_t) {
    if (next >= rows) return;
    Tile tile(program_, plan, tensors, options.patience);
    for (int64_t first; (first = next.fetch_add(task_rows)) < rows;) {
      absl::Status status = tile.Run(first, std::min(first + task_rows, rows));
      if (status.ok()) continue;
      next = rows;
      const std::scoped_lock lock(mutex);
      if (first < first_failure.first)
        first_failure = {first, std::move(status)};
    }
  });
  return first_failure.second;
}

}  // namespace hoist::rows
