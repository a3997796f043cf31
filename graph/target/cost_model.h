#ifndef HOIST_GRAPH_TARGET_COST_MODEL_H_
#define HOIST_GRAPH_TARGET_COST_MODEL_H_

#include <algorithm>
#include <cstdint>
#include <optional>

#include "hoist/graph/ir/graph.h"
#include "hoist/graph/target/amount.h"
#include "hoist/graph/target/measure.h"
#include "hoist/graph/target/rates.h"

namespace hoist {

// What a function takes: nanoseconds, and the most bytes that its intermediates
// hold at one time.
struct Cost {
  // Of running one after the other.
  friend Cost operator+(const Cost& a, const Cost& b) {
    return {a.once + b.once, a.per_row + b.per_row,
            Max(a.bytes_once, b.bytes_once), a.bytes_per_row + b.bytes_per_row,
            a.serial + b.serial};
  }

  Amount once;
  Amount per_row;
  Amount bytes_once;
  Amount bytes_per_row;
  // The part of `per_row` whose kernels use only one thread.
  Amount serial;
};

// Whether the result of the node is its first input in another shape.
bool SharesMemory(const Node& node);

// Says which of two correct forms is the faster. No other code has a threshold
// of profit.
//
// Work is counted in elements that an op passes over, for one row, and time in
// nanoseconds. The figures are those of TensorFlow 2.19 on x86-64 CPUs.
class CostModel {
 public:
  // The number of elements, or a guess at it.
  double Size(const TensorType& type) const;
  double WorkOf(const Node& node) const;

  const Rates& rates() const { return rates_; }
  // In nanoseconds, without its start and the functions that it runs.
  Amount TimeOf(const Node& node, const Measure& measure) const;

  Amount TimeToCopy(const Amount& bytes) const {
    return bytes * (rates_.copy.element / sizeof(float));
  }

  // What stands for a number that is not known.
  double usual_size() const { return usual_size_; }
  double large_size() const { return large_size_; }
  double usual_rows() const { return usual_rows_; }
  double usual_iterations() const { return usual_iterations_; }
  double Rows(Dim rows) const {
    return rows.known() ? static_cast<double>(rows.value()) : usual_rows_;
  }

  // Whether so many bytes for each row call for a look at how the work on them
  // is run, in a function whose arguments and results have `at_edge`.
  bool IsBulky(const Amount& bytes, const Amount& at_edge, double budget,
               bool in_map) const;
  // Whether batched work that holds `row_bytes` takes the place of its loop,
  // given the time of each for the usual number of rows.
  bool Batches(double batched, double in_loop, double row_bytes) const;
  // Whether padding needs no other way beside it, given the most time that it
  // can take and the least that the loop can.
  bool AlwaysPads(double padded, double in_loop) const {
    return padded <= sure_share_of_loop_ * in_loop;
  }
  // Whether the graph can afford that time to learn the lengths of rows.
  bool Probes(double probe, double in_loop) const {
    return probe <= probes_share_of_loop_ * in_loop;
  }

  // A row that is this many times as long as the mean is an outlier.
  double outlier_ratio() const { return outlier_ratio_; }
  // Whether hoisting so many `ops` pays for handing `values` that differ in
  // size, of `bytes` for a row, across the edge of a loop.
  bool CrossesLoop(int ops, int values, double bytes) const {
    return (ops - values * starts_per_crossing_) * rates_.start >=
           TimeToCopy(bytes * passes_of_crossing_).constant();
  }

  // When the graph chooses, the loop's time counts as this share of itself: the
  // loop at least does no harm.
  double loops_head_start() const { return loops_head_start_; }

  // Up to how many bytes a batch is run whole, given the time for a row of the
  // `copying` that chunks would add.
  double WholeBytes(const Cost& cost, const Amount& copying) const;
  double chunk_bytes() const { return chunk_bytes_; }
  int chunks_at_once() const { return chunks_at_once_; }
  // A chunk works at least this many times as long as it takes to start.
  double work_per_start() const { return work_per_start_; }

  // Whether rows that need a part of the tensor may as well get all of it.
  bool CopiesForRows(const TensorType& type) const {
    return type.shape.IsFullyKnown() && Size(type) <= largest_copied_row_;
  }
  // Whether a slice or gather had better come before what makes its input.
  bool SelectsFirst(const Node& selection) const;
  // Whether a few passes over a shared table beat one for each row.
  bool PreparesTable(const TensorType& table, Dim rows) const {
    return table.shape.IsFullyKnown() && Size(table) >= smallest_avoided_ &&
           Rows(rows) >= fewest_rows_for_table_;
  }
  // Whether to reduce all of `items`, and not find those that a mask selects;
  // which others may need to find all the same.
  bool MasksReduction(const TensorType& items, bool spares_scan) const;
  // The same for a product of the mask and a shared matrix.
  bool MultipliesMask(const TensorType& table, Dim rows) const;

  // Whether to hoist `ops` out of a loop that remains, given the elements that
  // they compute for each row, and once.
  bool HoistsAroundLoop(int ops, double per_row, double once) const;
  // Whether that is a clear gain for a loop that takes `time` for each row.
  bool HoistsOutOf(const Amount& time, int ops, double once) const;
  // The time that an iteration of a recurrence saves if `node` is run for all
  // of them at once.
  double SavedInRecurrence(const Node& node) const;
  // Whether `saved` pays for storing `result` for each iteration, given the
  // bytes of the rows that one reads.
  bool HoistsOutOfRecurrence(double saved, const TensorType& result,
                             double read) const;
  // Whether a leftover loop gets a copy of the constant, and not an argument.
  bool RepeatsInLoop(const TensorType& constant) const {
    return Size(constant) <= largest_repeated_constant_;
  }

  // Whether all rows had better do the `work` of all branches than be
  // partitioned, which moves `moved` elements.
  bool SelectsBranches(double work, double moved) const;
  // Whether, under XLA, rows had better repeat the `work` of another than each
  // have an iteration of their own.
  bool RunsStandIns(double work) const { return work <= most_repeated_work_; }
  // Whether finished rows had better go on with the `work` of a loop's body
  // than be dropped, which moves `moved` elements.
  bool MasksLoop(double work, double moved) const;
  // Whether they may do so to the end, of at most `iterations`.
  bool MasksToTheEnd(double work, Dim iterations) const;
  // If also no row need be live, how many iterations of so many ops to run for
  // each test.
  int Unrolls(int ops) const {
    return ops <= most_unrolled_ops_ ? unrolled_iterations_ : 1;
  }
  // Otherwise, how many idle iterations pay for dropping them: at all, and for
  // each row of the batch.
  struct Patience {
    double once;
    double per_row;
  };
  Patience PatienceWith(double work, double moved) const;

  // Whether a convolution of one channel is faster as a sum of shifted views.
  bool UnrollsFilter(int64_t taps) const { return taps <= most_unrolled_taps_; }
  // Whether Select beats SelectV2, if `run` elements share each condition.
  bool SelectsRuns(int64_t run) const { return run >= shortest_selected_run_; }
  // Whether GatherNd beats GatherV2, for items of `cell` elements.
  bool GathersCells(int64_t cell) const {
    return cell > 1 && cell <= largest_gathered_cell_;
  }
  // How many of so many `cells`, of `cell` elements each, to treat as one.
  int64_t CellsInRun(int64_t cells, int64_t cell) const;
  // Whether an outer product of that size is reduced through its factors.
  bool FactorsOuterProduct(Dim elements) const {
    return !elements.known() || elements.value() >= smallest_factored_product_;
  }

  // For a sum of `terms` outer products of vectors of `m` and `n` elements:
  // whether its norm is faster found from the dot products of those; and
  // whether a map had better return them than it. If it `is_sparse`, the first
  // vectors are one-hot.
  bool FactorsNorm(Dim terms, int64_t m, int64_t n, bool is_sparse) const;
  bool ReturnsFactors(Dim terms, int64_t m, int64_t n, bool is_sparse) const;
  // Whether a loop that folds `items` for each row into its carries can afford
  // to hold those of all rows, given the bytes of a row that it reads.
  bool StacksItems(double items, double read, Dim rows) const {
    return items <= std::max(smallest_bulky_bytes_, bulky_growth_ * read) ||
           (rows.known() && items * Rows(rows) <= whole_bytes_);
  }

  // For an element of a dataset: the nanoseconds of its function and the bytes
  // that are copied into a batch, with the function before the batch and after.
  struct ElementCost {
    double before;
    double after;
    double bytes_before;
    double bytes_after;
    // Whether the batch is split again, and a further map unwraps its elements.
    bool is_split;
    bool is_unwrapped;
  };
  bool BatchesElements(const ElementCost& cost) const;
  // The size of such a batch, for elements of `bytes`.
  int64_t InternalBatch(double bytes) const;
  // Whether a shuffle of so many `elements` can afford to hold `bytes` for each
  // in the place of `others`.
  bool BuffersInstead(double bytes, double others,
                      std::optional<int64_t> elements) const;
  // Whether a function that slices a batch beats the stage that fills it.
  bool SlicesSource(int64_t rows, bool needs_map) const {
    return rows >= fewest_sliced_rows_ * (needs_map ? stages_in_map_ : 1);
  }

  // Beyond these sizes of a row, the op's own kernel in a loop is faster than
  // the ops that would do its work for a batch. A shuffle sorts, and Philox
  // takes about a hundred passes over memory.
  int64_t longest_shuffle() const { return longest_shuffle_; }
  int64_t most_stateless_draws() const { return most_stateless_draws_; }
  // The same for the picks times the boxes of a suppression that takes a pass
  // over the batch for each pick.
  int64_t most_compared_boxes() const { return most_compared_boxes_; }

  struct ProgramCost {
    double steps;
    // For 16 rows, of which `transfer_cycles` only move them; and once.
    double cycles;
    double transfer_cycles;
    double setup_cycles;
  };
  // Whether a row program beats batched ops that do `work`.
  bool CompilesRegion(Dim rows, double work, const ProgramCost& program) const;

  // Whether it does so many multiplications for a row, or solves a system of
  // that size, faster than TensorFlow's kernel.
  bool CompilesProduct(int64_t multiplications) const {
    return multiplications <= largest_compiled_product_;
  }
  bool CompilesSolver(int64_t size) const {
    return size <= largest_compiled_system_;
  }

  // Whether so many batched ops are worth trying as a row program.
  bool Fuses(int64_t ops) const { return ops >= fewest_fused_ops_; }

  // Whether it had better spell out an operand that broadcasts, in runs of that
  // length, than take each run for a row.
  bool StagesRuns(Dim length) const {
    return !length.known() || length.value() >= shortest_staged_run_;
  }

  // Whether it gets a copy of the constant, and not an input.
  bool StoresInProgram(const TensorType& constant) const {
    return Size(constant) <= largest_compiled_product_;
  }

  // Whether work that is the same for all rows is done in each of its tiles,
  // and not by an op before it.
  bool RepeatsInEachTile(double cycles) const {
    return cycles <= most_repeated_cycles_;
  }

  // Whether 16 rows of so many words stay in the second-level cache; and the
  // most elements that one value may have there.
  bool FitsInTile(int64_t words) const { return words <= 3 * most_cells_; }
  int64_t most_compiled_cells() const { return most_cells_; }

 private:
  Rates rates_;
  double usual_size_ = 64;
  double large_size_ = 1024;
  double usual_rows_ = 1024;
  double usual_iterations_ = 16;
  // glibc maps larger blocks anew each time, and their page faults make a
  // pointwise op ten times as slow. Chunks of 2 to 16 MB are equally fast.
  double whole_bytes_ = 32 << 20;
  double chunk_bytes_ = 8 << 20;
  // Kernels that use one thread then overlap, as they did in the loop.
  int chunks_at_once_ = 4;
  double work_per_start_ = 8;
  // From here on a row's page faults cost more than the start of a kernel.
  double bulky_row_bytes_ = 4096;
  // Below that, a row counts only if it is this much larger than the arguments
  // and results, which the loop holds too.
  double bulky_growth_ = 16;
  double smallest_bulky_bytes_ = 256;
  // Rows from here on are batched only for a gain that the estimate can tell,
  // and others unless it can tell a loss.
  double large_row_bytes_ = 256 << 10;
  double large_row_time_ = 100000;
  double clear_gain_ = 0.92;
  double clear_loss_ = 1.3;
  double loops_head_start_ = 0.8;
  double sure_share_of_loop_ = 0.5;
  double probes_share_of_loop_ = 0.1;
  double outlier_ratio_ = 4;
  // A value is reshaped, wrapped and stored with its shape, and then unwrapped.
  double starts_per_crossing_ = 4;
  double passes_of_crossing_ = 8;
  double largest_copied_row_ = 512;
  // Smaller intermediates cost less than the ops that would avoid them.
  double smallest_avoided_ = 256;
  double fewest_rows_for_table_ = 16;
  // A multiply-add inside a matrix product costs far less than a pass over
  // memory.
  double product_speedup_ = 8;
  // What the start of a kernel is worth, in elements that leave the cache.
  double elements_per_start_ = 16384;
  // Nanoseconds for each weight, which a product with one vector streams
  // through memory. For more vectors the loop is as fast: it computes ahead on
  // another core.
  double streamed_weight_ = 0.1;
  double largest_repeated_constant_ = 256;
  // Over the arguments and results; and the cost of the indices of a row.
  double passes_of_partitioning_ = 12;
  double partitioning_overhead_ = 16;
  // Over the carries, which move whenever a row finishes.
  double passes_of_compaction_ = 64;
  // Beyond this, the selects of masking cost more than the starts of
  // compaction.
  double most_masked_work_ = 1024;
  // About what an iteration of a compiled loop is worth.
  double most_repeated_work_ = 4096;
  // A While spends as much on its own nodes as on this many others.
  int most_unrolled_ops_ = 16;
  int unrolled_iterations_ = 4;
  // The slowest row of a loop may take so many times the others' iterations.
  double worst_skew_ = 1000;
  int64_t most_unrolled_taps_ = 32;
  // From here on Select is twice as fast.
  int64_t shortest_selected_run_ = 4;
  // Up to here GatherNd is 1.5 times as fast.
  int64_t largest_gathered_cell_ = 8;
  // Runs of about this length are two or three times as fast as such cells.
  int64_t widened_run_ = 48;
  int64_t largest_widened_cell_ = 7;
  // Below this, the ops that it would take cost more than the product.
  int64_t smallest_factored_product_ = 64;
  // To call the function of a map, and to take an element through a stage.
  double dataset_call_time_ = 20000;
  double dataset_stage_time_ = 2000;
  double internal_batch_bytes_ = 1 << 20;
  int64_t largest_internal_batch_ = 128;
  int64_t fewest_sliced_rows_ = 32;
  int64_t stages_in_map_ = 8;
  int64_t most_compared_boxes_ = 1024;
  int64_t longest_shuffle_ = 256;
  int64_t most_stateless_draws_ = 1024;
  // To start one of TensorFlow's kernels, and to take an element through
  // memory for it.
  double cycles_per_start_ = 2000;
  double cycles_per_element_ = 0.35;
  // It goes through the C API.
  double cycles_per_program_ = 4000;
  int64_t largest_compiled_product_ = 1 << 16;
  int64_t largest_compiled_system_ = 16;
  double most_repeated_cycles_ = 256;
  int64_t most_cells_ = 8192;
  // Entering and leaving a tile costs about as much as two ops.
  int64_t fewest_fused_ops_ = 3;
  int64_t shortest_staged_run_ = 64;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_TARGET_COST_MODEL_H_
