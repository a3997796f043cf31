// TensorFlow's C API does not tell a kernel that its step was cancelled. So a
// row program that may loop for long is run with a limit on the time of a tile,
// in a While that doubles the limit. TensorFlow can cancel that.

#include <string>
#include <utility>
#include <vector>

#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/hoist_ops.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/kernels/rows/format/effort.h"
#include "hoist/kernels/rows/format/encoding.h"
#include "hoist/optimizer/passes/cpu/passes.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

bool MayRunLong(const Node& node) {
  if (!node.generated || !node.Is(kRowsOp)) return false;
  const auto program = rows::Decode(node.Attr<std::string>("program"));
  return program.ok() && rows::MayRunLong(*program);
}

absl::Status RunInRetries(Module& module, Graph& graph, Node& node) {
  Rewriter r(module, graph, node);
  // The carries: its outputs and whether it has finished, then its inputs and
  // the seconds that it has.
  const int first_input = node.num_outputs() + 1;
  Values start;
  std::vector<Shape> shapes;
  for (const TensorType& type : node.types) {
    const Shape row = WithoutSymbols(type).shape.Row();
    shapes.push_back(row.Batched(Dim()));
    std::vector<int64_t> none = {0};
    for (const Dim size : row.dims()) none.push_back(size.value());
    start.push_back(r.Zeros(none, type.dtype));
  }
  shapes.push_back(Shape::Scalar());
  start.push_back(r.Constant(0, DType::kBool));
  start.insert(start.end(), node.inputs.begin(), node.inputs.end());
  start.push_back(r.Constant(rows::kFirstPatience));
  HOIST_RETURN_IF_ERROR(r.status());
  std::vector<TensorType> types;
  types.reserve(start.size());
  for (int i = 0; i < start.size(); ++i)
    types.push_back(WithoutSymbols(
        {start[i].dtype(), i < first_input ? shapes[i] : start[i].shape()}));

  AttrMap attrs = node.attrs;
  attrs.Set("_output_shapes", shapes);
  Values results = BuildWhile(
      r, "timed_rows", start, types,
      [&](Builder& b, const Values& carries) {
        return b.Op("LogicalNot", {carries[first_input - 1]});
      },
      [&](Builder& b, const Values& carries) {
        const Values inputs(carries.begin() + first_input, carries.end());
        Values next = b.Op(kTimedRowsOp, inputs, attrs).outputs();
        next.insert(next.end(), inputs.begin(), inputs.end() - 1);
        next.push_back(b.Mul(inputs.back(), 2.0));
        return next;
      });
  HOIST_RETURN_IF_ERROR(r.status());
  Node& loop = *results[0].node();
  SetPurpose(loop, LoopPurpose::kRetries);
  loop.control_inputs = std::exchange(node.control_inputs, {});
  results.resize(node.num_outputs());
  return r.Forward(results);
}

}  // namespace

absl::StatusOr<bool> TimeRowPrograms(PassContext& context) {
  if (!context.module.target().has_row_programs) return false;
  bool changed = false;
  HOIST_RETURN_IF_ERROR(
      context.module.ForEachGraph([&](Graph& graph) -> absl::Status {
        for (int id = 0, size = graph.size(); id < size; ++id) {
          Node& node = *graph.nodes()[id];
          if (!MayRunLong(node)) continue;
          HOIST_RETURN_IF_ERROR(RunInRetries(context.module, graph, node));
          changed = true;
        }
        return absl::OkStatus();
      }));
  return changed;
}

}  // namespace hoist
