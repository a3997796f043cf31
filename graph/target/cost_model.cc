#include "hoist/graph/target/cost_model.h"

#include <algorithm>
#include <cmath>

#include "hoist/graph/ops/traits.h"

namespace hoist {

double CostModel::Size(const TensorType& type) const {
  if (!type.shape.has_rank()) return usual_size_;
  double size = 1;
  for (const Dim dim : type.shape.dims())
    size *= dim.known() ? static_cast<double>(dim.value()) : usual_size_;
  return size;
}

double CostModel::WorkOf(const Node& node) const {
  const OpTraits& traits = TraitsOf(node);
  if (traits.work == Work::kFree) return 0;
  double size = 0;
  for (const TensorType& type : node.types) size = std::max(size, Size(type));
  if (traits.is_pointwise()) return size;
  if (traits.work == Work::kProduct && node.num_inputs() >= 2) {
    const double multiplications = std::sqrt(
        size * Size(node.inputs[0].type()) * Size(node.inputs[1].type()));
    return size + multiplications / product_speedup_;
  }
  for (const Value input : node.inputs)
    size = std::max(size, Size(input.type()));
  return size;
}

// Hoisting saves the start of a kernel for each row. But in a loop a row stays
// in the cache, and a batch goes through memory on its way in and out.
bool CostModel::HoistsAroundLoop(int ops, double per_row, double once) const {
  return per_row <= elements_per_start_ * ops + once;
}

double CostModel::SavedInRecurrence(const Node& node) const {
  const OpTraits& traits = TraitsOf(node);
  if (traits.Has(OpRole::kDoesNoWork)) return 0;
  double weights = 0;
  if (traits.work == Work::kProduct && node.num_inputs() == 2) {
    const double x = Size(node.inputs[0].type());
    const double y = Size(node.inputs[1].type());
    const bool has_one_vector =
        std::min(x, y) * Size(node.types[0]) <= std::max(x, y);
    weights = has_one_vector ? std::max(x, y) : 0;
  }
  return rates_.start + weights * streamed_weight_;
}

bool CostModel::HoistsOutOfRecurrence(double saved, const TensorType& result,
                                      double read) const {
  const double bytes = Size(result) * ByteSize(result.dtype);
  // An item is put in a list and read from it, and a gain must be clear.
  const double starts = 3 * rates_.start;
  return saved >= starts + TimeToCopy(read + 2 * bytes).constant() &&
         StacksItems(bytes, read, Dim());
}

bool CostModel::HoistsOutOf(const Amount& time, int ops, double once) const {
  const double saved = ops * rates_.start + once * rates_.arithmetic.element;
  return saved >= time.At(1) / 2;
}

// Partitioning and compaction each save about half of the work.

bool CostModel::SelectsBranches(double work, double moved) const {
  return work <= passes_of_partitioning_ * moved / 2 + partitioning_overhead_;
}

bool CostModel::MasksLoop(double work, double moved) const {
  return work <= passes_of_compaction_ * moved &&
         work <= std::max(most_masked_work_, moved / 2);
}

// All of a row's idle iterations then cost less than one in the loop.
bool CostModel::MasksToTheEnd(double work, Dim iterations) const {
  const double idle =
      iterations.known()
          ? std::min(static_cast<double>(iterations.value()), worst_skew_)
          : worst_skew_;
  return idle * work * rates_.arithmetic.element <= rates_.iteration;
}

// To wait until idle rows have cost as much as dropping them would is never
// more than twice as slow as knowing when to.
CostModel::Patience CostModel::PatienceWith(double work, double moved) const {
  const double step = work * rates_.other.element;
  return {4 * rates_.chunk / step,
          (rates_.segments.run + 2 * moved * rates_.other.element) / step};
}

bool CostModel::IsBulky(const Amount& bytes, const Amount& at_edge,
                        double budget, bool in_map) const {
  const double usual = bytes.At(usual_size_);
  // A small budget is passed by smaller rows. In a function that a map runs,
  // the map sees to the cache.
  const double share = budget / whole_bytes_;
  if (usual >=
      (in_map ? bulky_row_bytes_ * std::min(share, 1.0) : budget / usual_size_))
    return usual > 0;
  return usual >= smallest_bulky_bytes_ &&
         bytes.At(large_size_) >= bulky_growth_ * at_edge.At(large_size_);
}

// The dot products are in double precision, and a product that is built also
// takes a pass over memory.
bool CostModel::FactorsNorm(Dim terms, int64_t m, int64_t n,
                            bool is_sparse) const {
  const double k = Size({.shape = Shape::Vector(terms)});
  const double factors = static_cast<double>((is_sparse ? 1 : m) + n);
  const double built = static_cast<double>(m) * static_cast<double>(n);
  return built >= static_cast<double>(smallest_factored_product_) &&
         2 * k * k * factors <=
             ((is_sparse ? 0 : k) + product_speedup_) * built;
}

bool CostModel::ReturnsFactors(Dim terms, int64_t m, int64_t n,
                               bool is_sparse) const {
  const double k = Size({.shape = Shape::Vector(terms)});
  const double factors = static_cast<double>((is_sparse ? 1 : m) + n);
  const double built = static_cast<double>(m) * static_cast<double>(n);
  return built >= static_cast<double>(smallest_factored_product_) &&
         k * factors < built;
}

bool CostModel::BatchesElements(const ElementCost& cost) const {
  const auto copying = [&](double bytes) {
    return TimeToCopy(bytes).constant();
  };
  double after = cost.after + copying(cost.bytes_after);
  double before = cost.before + dataset_call_time_;
  if (cost.is_split) {
    after += 2 * dataset_stage_time_ + copying(cost.bytes_before);
  } else {
    before += copying(cost.bytes_before);
  }
  if (cost.is_unwrapped) after += dataset_call_time_;
  return after <= loops_head_start_ * before;
}

int64_t CostModel::InternalBatch(double bytes) const {
  return static_cast<int64_t>(
      std::clamp(internal_batch_bytes_ / std::max(bytes, 1.0), 1.0,
                 static_cast<double>(largest_internal_batch_)));
}

bool CostModel::BuffersInstead(double bytes, double others,
                               std::optional<int64_t> elements) const {
  return bytes <= 2 * others ||
         (elements > 0 &&
          (bytes - others) * static_cast<double>(*elements) <= whole_bytes_);
}

// Chunks are also the way to more threads, which the loop had.
double CostModel::WholeBytes(const Cost& cost, const Amount& copying) const {
  return cost.serial.At(usual_size_) >=
                 work_per_start_ * copying.At(usual_size_)
             ? chunk_bytes_
             : whole_bytes_;
}

int64_t CostModel::CellsInRun(int64_t cells, int64_t cell) const {
  if (cell < 2 || cell > largest_widened_cell_ ||
      cells * cell < 4 * widened_run_)
    return 1;
  for (int64_t run = 3 * widened_run_ / 2 / cell;
       2 * run * cell >= widened_run_; --run) {
    if (cells % run == 0 && cells >= 4 * run) return run;
  }
  return 1;
}

bool CostModel::Batches(double batched, double in_loop,
                        double row_bytes) const {
  const bool is_large =
      row_bytes >= large_row_bytes_ || in_loop >= usual_rows_ * large_row_time_;
  return batched <= in_loop * (is_large ? clear_gain_ : clear_loss_);
}

// The selection may then be made of several operands.
bool CostModel::SelectsFirst(const Node& selection) const {
  const TensorType& whole = selection.inputs[0].type();
  const TensorType& part = selection.types[0];
  const bool looks_up = TraitsOf(selection).work == Work::kLookup;
  if (!part.shape.IsFullyKnown())
    return !looks_up && whole.shape.IsFullyKnown() && !CopiesForRows(whole);
  const Rate& rate = looks_up ? rates_.lookup : rates_.copy;
  const double each = rate.element + (looks_up ? rate.run : 0);
  return Size(whole) >= smallest_avoided_ &&
         2 * Size(part) * each <= Size(whole) * rates_.arithmetic.element;
}

// The product has three columns for each, and a float counts up to 2^24. Wider
// tables take too long to prepare.
bool CostModel::MultipliesMask(const TensorType& table, Dim rows) const {
  return PreparesTable(table, rows) && table.shape.dim(0).value() < 1 << 24 &&
         3 * Size({.shape = table.shape.Row()}) * rates_.product <=
             rates_.scan.element / 2;
}

// To find an item takes a scan, and in the loop an iteration for each row. A
// mask that is broadcast over wider items is slower than that scan.
bool CostModel::MasksReduction(const TensorType& items,
                               bool spares_scan) const {
  return (spares_scan && items.shape.Row().NumElements() == 1) ||
         (items.shape.IsFullyKnown() &&
          Size(items) * rates_.other.element <= rates_.iteration / 2);
}

// The arithmetic itself takes as long in either, but for idle lanes.
bool CostModel::CompilesRegion(Dim rows, double work,
                               const ProgramCost& program) const {
  const double count = Rows(rows);
  const double arithmetic = (program.cycles - program.transfer_cycles) / 16;
  return cycles_per_program_ + program.setup_cycles +
             std::ceil(count / 16) * program.cycles <
         cycles_per_start_ * program.steps +
             count * (work * cycles_per_element_ + arithmetic);
}

}  // namespace hoist
