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

// Partitioning and compaction each save about half of the work.

bool CostModel::SelectsBranches(double work, double moved) const {
  return work <= passes_of_partitioning_ * moved / 2 + partitioning_overhead_;
}

bool CostModel::MasksLoop(double work, double moved) const {
  return work <= passes_of_compaction_ * moved;
}

// The arithmetic itself takes as long in either, but for idle lanes.
bool CostModel::CompilesRegion(Dim rows, double work,
                               const ProgramCost& program) const {
  const double count = rows.known() ? rows.value() : usual_rows_;
  const double arithmetic = (program.cycles - program.transfer_cycles) / 16;
  return cycles_per_program_ + program.setup_cycles +
             std::ceil(count / 16) * program.cycles <
         cycles_per_start_ * program.steps +
             count * (work * cycles_per_element_ + arithmetic);
}

}  // namespace hoist
