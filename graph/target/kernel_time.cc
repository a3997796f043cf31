// The part of the cost model that says how long one kernel takes.

#include <algorithm>
#include <cmath>

#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/target/cost_model.h"

namespace hoist {
namespace {

// At `rate`, where the last `cell_rank` axes make one run.
Amount Pass(const Measure& measure, const Shape& shape, Rate rate,
            int cell_rank) {
  const absl::Span<const Dim> dims = shape.dims();
  const int leading = std::max(shape.rank() - std::max(cell_rank, 0), 0);
  return measure.Elements(shape) * rate.element +
         measure.Elements(dims.first(leading)) * rate.run;
}

// Kernels skip axes of size 1.
Amount Pass(const Measure& measure, const Shape& shape, Rate rate) {
  int cell_rank = 1;
  while (shape.dim(-cell_rank) == 1) ++cell_rank;
  return Pass(measure, shape, rate, cell_rank);
}

// The number of axes of what a gather copies for one index.
int CellRank(const Node& gather) {
  if (gather.num_inputs() < 3)
    return gather.types[0].shape.rank() - gather.inputs[1].rank() +
           (gather.op->name.ends_with("Nd") ? 1 : 0);
  const Shape& table = gather.inputs[0].shape();
  return table.rank() - 1 -
         table.Axis(gather.inputs[2].type().Int().value_or(0)).value_or(0);
}

Amount PointwiseTime(const Rates& rates, const Measure& measure,
                     const Node& node) {
  const OpTraits& traits = TraitsOf(node);
  const TensorType& result = node.types[0];
  const bool is_function = IsInexact(result.dtype) && node.num_inputs() == 1 &&
                           traits.smoothness != Smoothness::kLinear &&
                           !node.Is("Abs") && !node.Is("Square");
  Amount time = Pass(measure, result.shape,
                     traits.work == Work::kSlowFunction ? rates.slow_function
                     : is_function                      ? rates.function
                                                        : rates.arithmetic);
  for (const Value input : node.inputs) {
    if (input.rank() > 0 && !input.shape().SameAs(result.shape))
      time += Pass(measure, result.shape, rates.broadcast);
  }
  return time;
}

}  // namespace

bool SharesMemory(const Node& node) {
  if (node.inputs.empty() || node.num_outputs() != 1) return false;
  const Shape& from = node.inputs[0].shape();
  const Shape& to = node.types[0].shape;
  const OpTraits& traits = TraitsOf(node);
  if (traits.work == Work::kFree)
    return node.Is("Identity") || traits.Has(OpRole::kKeepsOrder);
  return (node.Is("StridedSlice") || node.Is("Slice")) && from.has_rank() &&
         to.has_rank() && DivideProducts(from.dims(), to.dims()) == 1;
}

Amount CostModel::TimeOf(const Node& node, const Measure& measure) const {
  const OpTraits& traits = TraitsOf(node);
  if (traits.work == Work::kFree || node.types.empty() || SharesMemory(node) ||
      KindOf(node) != NodeKind::kPlain)
    return 0;
  if (traits.is_pointwise()) return PointwiseTime(rates_, measure, node);
  const TensorType& result = node.types[0];
  if (traits.work == Work::kCopy)
    return Pass(measure, result.shape, rates_.copy);
  if (traits.work == Work::kLookup)
    return Pass(measure, result.shape, rates_.lookup, CellRank(node));
  if (traits.work == Work::kProduct && node.num_inputs() >= 2) {
    const double terms =
        std::sqrt(Size(node.inputs[0].type()) * Size(node.inputs[1].type()) /
                  std::max(Size(result), 1.0));
    return measure.Elements(result.shape) *
           (terms * rates_.product + rates_.arithmetic.element);
  }

  const TensorType* largest = &result;
  for (const TensorType& type : node.types)
    if (Size(type) > Size(*largest)) largest = &type;
  for (const Value input : node.inputs) {
    if (Size(input.type()) >= Size(*largest)) largest = &input.type();
  }
  const Shape& shape = largest->shape;
  if (traits.work == Work::kSegments) {
    const Shape& data =
        node.inputs[node.Is("DynamicStitch") ? node.num_inputs() - 1 : 0]
            .shape();
    return Pass(measure, data, rates_.segments, data.rank() - 1) +
           Pass(measure, result.shape, rates_.arithmetic);
  }
  return Pass(measure, shape,
              traits.work == Work::kScan            ? rates_.scan
              : traits.work == Work::kSearch        ? rates_.search
              : traits.layout == Layout::kReduction ? rates_.reduction
                                                    : rates_.other);
}

}  // namespace hoist
