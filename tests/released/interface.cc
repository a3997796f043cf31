// Uses all of the C++ interface that has been released, as a program outside
// does. Add to it; a line that has to change is a break.

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "hoist/graph/attr.h"
#include "hoist/graph/builder.h"
#include "hoist/graph/dtype.h"
#include "hoist/graph/shape.h"
#include "hoist/graph/tensor_type.h"
#include "hoist/graph/value.h"
#include "hoist/kernels/unary_chain.h"
#include "hoist/optimizer/optimize.h"
#include "hoist/proto/graph.pb.h"
#include "hoist/proto/op_def.pb.h"
#include "hoist/proto/saved_model.pb.h"
#include "hoist/vectorization/conversion.h"
#include "hoist/vectorization/registry.h"
#include "hoist/vectorization/report.h"

// The archive has never had this one.
#ifdef WITH_BAZEL
#include "hoist/converters/common.h"
#endif

namespace {

using hoist::DType;
using hoist::Value;

// It has only to compile and link.
absl::Status UseEveryCall(hoist::Conversion& c) {
  const hoist::TensorType& type = c.InputType(0);
  const hoist::Shape shape =
      Merge(type.shape, c.OutputType(0).shape).Batched(hoist::Dim());
  const hoist::AttrMap attrs = {{"axis", c.Attr<int64_t>("axis")},
                                {"shape", shape}};
  if (c.op() == "Other" || c.num_inputs() != c.num_outputs() || type.Int() ||
      type.Ints() || !IsFloating(type.dtype) || c.attrs().Get<bool>("flag"))
    return c.Decline(DTypeName(type.dtype) + shape.ToString());
  if (!c.IsBatched(0)) return c.ReturnUniform(c.Input(0));
  c.RequireRows();

  hoist::Builder& b = c;
  const Value sizes = b.Vector({c.rows(), c.RowShape(0), c.RowRank(0), -1});
  Value x = b.Reshape(b.BroadcastTo(c.Batched(0), sizes),
                      b.ShapeOf(c.Tile(c.Uniform(1))));
  x = b.Squeeze(b.ExpandDims(b.Transpose(x, {1, 0}), b.RankOf(x)), {0});
  x = b.Gather(x,
               b.Range(b.Element(sizes, 0), b.Product(b.Subvector(sizes, 1))),
               b.DimOf(x, 0));
  x = b.Select(b.Op("Less", {x, 0.5}), b.Add(b.Sub(x, 1), b.Mul(x, 2)),
               b.Zeros(b.DimsOf(x, 1), x.dtype()));
  x = b.Checked(b.Cast(x, DType::kDouble), b.Constant(1, DType::kBool),
                "message");
  if (!b.status().ok() || !x || x.rank() < 0)
    return c.Return(b.Fail(absl::InternalError("")));
  if (x.outputs().size() > 1)
    return c.Return({c.Reuse({x.output(1), b.String("")}, attrs), x});
  return c.ReuseOp({x, c.BatchedAxis(c.Uniform(1), c.InputRank(0))},
                   {{"axis", c.BatchedAxis(0, c.InputRank(0))}});
}

std::string Describe(const hoist::LoopReport& loop) {
  std::string text = loop.name + loop.op + loop.function + loop.reason;
  for (const hoist::HoistedNode& node : loop.hoisted)
    text += node.name + node.op + node.function;
  for (const hoist::LeftoverNode& node : loop.left)
    text += node.name + node.op + node.function + node.reason;
  return loop.remains() ? text : "";
}

}  // namespace

int main() {
  int passes_run = 0;
  hoist::OptimizeOptions options{
      .passes = {"default"},
      .fetch = {},
      .batch_seeded_random = true,
      .leftover_map_defun = true,
      .max_batch = 8,
      .batch_functions = std::vector<hoist::BatchFunction>(),
      .draw = true,
      .on_pass = [&](std::string_view, int, int) { ++passes_run; },
      .custom_ops = hoist::proto::OpList(),
      .custom_converters = {},
      .custom_passes = {hoist::CustomPass{
          "own", [](hoist::proto::GraphDef&) { return false; }}}};
  hoist::ConverterRegistry& registry = options.custom_converters;
  registry.Add("A", UseEveryCall);
  registry.Add({"B", "C"}, hoist::Converter(UseEveryCall), "conditions");
#ifdef WITH_BAZEL
  registry.Add("B", hoist::WithLeadingAxesOn(1));
#endif
  const hoist::ConverterRegistry::Entry* entry = registry.Find("C");

  hoist::proto::GraphDef graph;
  hoist::proto::FunctionDefLibrary library;
  hoist::proto::MetaGraphDef meta_graph;
  hoist::proto::NodeDef& node = *meta_graph.mutable_graph_def()->add_node();
  node.set_name("nothing");
  node.set_op("NoOp");
  std::string meta_bytes = meta_graph.SerializeAsString();
  std::string bytes;
  const absl::StatusOr<hoist::Report> report = hoist::Optimize(graph, options);
  const absl::StatusOr<hoist::LoopReport> loop =
      hoist::VectorizeMapDefun(library, "f", "map");
  std::vector<float> values = {4};
  const bool checks[] = {
      entry->convert && entry->conditions == "conditions" &&
          registry.entries().size() == 3,
      report.ok() && !report->has_loops() && report->loops.empty() &&
          passes_run > 0,
      report.ok() && !report->dot.empty() && !report->Summary().empty() &&
          !hoist::ToJson(*report).empty(),
      hoist::Optimize(library).ok() && hoist::Optimize(meta_graph).ok(),
      hoist::OptimizeSerialized(bytes, hoist::MessageKind::kGraphDef).ok(),
      hoist::OptimizeSerialized(bytes, hoist::MessageKind::kFunctionDefLibrary)
          .ok(),
      hoist::OptimizeSerialized(meta_bytes, hoist::MessageKind::kMetaGraphDef)
          .ok(),
      !hoist::OptimizeSavedModel("/no/such/input", "/no/such/output", options,
                                 true)
           .ok(),
      !loop.ok() && Describe({.name = "map", .reason = "!"}) == "map!",
      hoist::UnaryChain::Compose({"Sqrt"})
              ->Apply(values, absl::MakeSpan(values), 1)
              .ok() &&
          values[0] == 2,
  };
  int failures = 0;
  for (const bool& holds : checks) {
    if (!holds) std::cerr << "Check " << &holds - checks << " fails.\n";
    failures += holds ? 0 : 1;
  }
  return failures;
}
