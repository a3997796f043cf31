#include "hoist/vectorization/schedule/ways.h"

#include <algorithm>
#include <limits>

#include "hoist/vectorization/schedule/estimate.h"

namespace hoist {
namespace {

Quantity Evaluate(const Amount& amount, const Extent& extent,
                  const Quantity& other) {
  Quantity sum = amount.constant();
  for (const Amount::Term& term : amount.terms()) {
    Quantity product = term.factor;
    for (const Dim size : term.sizes) {
      const auto symbol = extent.symbols.find(size);
      product =
          product * (symbol != extent.symbols.end() ? symbol->second : other);
    }
    sum = sum + product;
  }
  return sum;
}

}  // namespace

Pace Way::PaceAt(const CostModel& costs, const Budget& budget,
                 const Extent& extent) const {
  constexpr double kAny = std::numeric_limits<int32_t>::max();
  const Rates& rates = costs.rates();
  if (is_by_row) {
    const Amount time = TimeInLoop(costs, *version, loop_kind);
    return {kAny, 1, extent.rows * Evaluate(time, extent, extent.mean)};
  }
  const Cost& cost = version->batched;
  const bool packs = version->request.packs;
  const Quantity& items = packs      ? extent.mean
                          : isolates ? extent.longest_of_rest
                                     : extent.longest;
  const Quantity once = Evaluate(cost.once, extent, items);
  const Quantity per_row = Evaluate(cost.per_row + 1, extent, items);
  if (!isolates && (!budget.makes_chunks || cost.bytes_per_row.is_zero()))
    return {kAny, kAny, once + extent.rows * per_row};

  // A chunk also holds copies of its arguments and results.
  const Amount at_edge = BytesAtEdge(*version);
  const Amount copying = costs.TimeToCopy(at_edge);
  const Amount row = cost.bytes_per_row + at_edge;
  const Quantity bytes = Evaluate(row + 1, extent, items);
  const Quantity most_bytes =
      packs ? Evaluate(row + 1, extent, extent.longest) : bytes;
  // It suits the cache, unless it takes more rows to pay for its start.
  const Quantity per_chunk = once + rates.chunk;
  const Quantity best = Max(costs.chunk_bytes() / bytes,
                            costs.work_per_start() * per_chunk / per_row);
  const Quantity chunk =
      Max(Min(best, budget.bytes / costs.chunks_at_once() / most_bytes), 1);
  const Quantity overhead =
      per_chunk / chunk + Evaluate(copying, extent, items);
  if (isolates) {
    // An outlier also cuts the chunk around it in two.
    const Quantity apart =
        per_chunk * 2 + Evaluate(cost.per_row, extent, extent.longest);
    return {0, chunk,
            per_chunk + extent.rows * (per_row + overhead) +
                extent.outliers * apart};
  }
  const double whole = std::min(costs.WholeBytes(cost, copying), budget.bytes);
  const Quantity most_rows =
      Max(whole / Evaluate(cost.bytes_per_row + 1, extent, items), chunk);
  // 1 if the batch is run in chunks, and else 0.
  const Quantity in_chunks = Min(Max(extent.rows + most_rows * -1, 0), 1);
  return {most_rows, chunk,
          once + extent.rows * (per_row + in_chunks * overhead)};
}

}  // namespace hoist
