#ifndef HOIST_GRAPH_TARGET_COST_MODEL_H_
#define HOIST_GRAPH_TARGET_COST_MODEL_H_

#include <cstdint>

#include "hoist/graph/ir/graph.h"

namespace hoist {

// Says which of two correct forms is the faster. No other code has a threshold
// of profit.
//
// Work is counted in elements that an op passes over, for one row. The figures
// are those of TensorFlow 2.19 on x86-64 CPUs.
class CostModel {
 public:
  // The number of elements, or a guess at it.
  double Size(const TensorType& type) const;
  double WorkOf(const Node& node) const;

  // Whether to hoist `ops` out of a loop that remains, given the elements that
  // they compute for each row, and once.
  bool HoistsAroundLoop(int ops, double per_row, double once) const;
  // Whether such a loop gets a copy of the constant, and not an argument.
  bool RepeatsInLoop(const TensorType& constant) const {
    return Size(constant) <= largest_repeated_constant_;
  }

  // Whether all rows had better do the `work` of all branches than be
  // partitioned, which moves `moved` elements.
  bool SelectsBranches(double work, double moved) const;
  // Whether finished rows had better go on with the `work` of a loop's body
  // than be dropped, which moves `moved` elements.
  bool MasksLoop(double work, double moved) const;

  // Whether a convolution of one channel is faster as a sum of shifted views.
  bool UnrollsFilter(int64_t taps) const { return taps <= most_unrolled_taps_; }
  // Whether Select beats SelectV2, if `run` elements share each condition.
  bool SelectsRuns(int64_t run) const { return run >= shortest_selected_run_; }
  // Whether GatherNd beats GatherV2, for items of `cell` elements.
  bool GathersCells(int64_t cell) const {
    return cell > 1 && cell <= largest_gathered_cell_;
  }
  // Whether an outer product of that size is reduced through its factors.
  bool FactorsOuterProduct(Dim elements) const {
    return !elements.known() || elements.value() >= smallest_factored_product_;
  }

  // Beyond these sizes of a row, the op's own kernel in a loop is faster than
  // the ops that would do its work for a batch. Unique compares all pairs, a
  // shuffle sorts, and Philox takes about a hundred passes over memory.
  int64_t longest_unique() const { return longest_unique_; }
  int64_t longest_shuffle() const { return longest_shuffle_; }
  int64_t most_stateless_draws() const { return most_stateless_draws_; }

  // Whether a row program beats batched ops that do `work`.
  struct ProgramCost {
    double steps;
    // For 16 rows, of which `transfer_cycles` only move them; and once.
    double cycles;
    double transfer_cycles;
    double setup_cycles;
  };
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
  // Stands for a size that is not known.
  double usual_size_ = 64;
  // A multiply-add inside a matrix product costs far less than a pass over
  // memory.
  double product_speedup_ = 8;
  // What the start of a kernel is worth, in elements that leave the cache.
  double elements_per_start_ = 16384;
  double largest_repeated_constant_ = 256;
  // Over the arguments and results; and the cost of the indices of a row.
  double passes_of_partitioning_ = 12;
  double partitioning_overhead_ = 16;
  // Over the carries, which move whenever a row finishes.
  double passes_of_compaction_ = 64;
  int64_t most_unrolled_taps_ = 32;
  // From here on Select is twice as fast.
  int64_t shortest_selected_run_ = 4;
  // Up to here GatherNd is 1.5 times as fast.
  int64_t largest_gathered_cell_ = 8;
  // Below this, the ops that it would take cost more than the product.
  int64_t smallest_factored_product_ = 64;
  int64_t longest_unique_ = 128;
  int64_t longest_shuffle_ = 256;
  int64_t most_stateless_draws_ = 1024;
  // Stands for a batch size that is not known.
  double usual_rows_ = 1024;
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
