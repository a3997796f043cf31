#include "hoist/vectorization/engine/node_converter.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

absl::StatusOr<Converted> RunConverter(const Engine& engine, Graph& graph,
                                       const Site& site) {
  const Node& node = site.node;
  const Converters& converters = engine.converters();
  const LiftingRegistry* registry = &converters.tensors;
  std::string what;
  for (int i = 0; i < node.num_inputs(); ++i) {
    const Lifted& input = site.inputs[i];
    if (input.Is<Handles>())
      return Stays("each row has its own resource or variant",
                   "Give the map dense tensors, not ragged or sparse ones.");
    if (!input.Is<Uniform>() && node.inputs[i].dtype() == DType::kVariant) {
      if (registry == &converters.tensors) registry = &converters.variants;
    } else if (input.Is<Padded>()) {
      registry = &converters.padded;
      what = node.inputs[i].node()->name;
    }
  }
  if (std::ranges::any_of(site.inputs, &Lifted::Is<Packed>)) {
    const auto* entry = converters.packed.Find(node.op->name);
    if (entry == nullptr) return absl::UnimplementedError("an input is packed");
    return Lifting::Run(entry->convert, graph, site);
  }
  const ConverterRegistry* custom = engine.options().custom;
  if (custom != nullptr && registry == &converters.tensors) {
    if (const auto* entry = custom->Find(node.op->name))
      return Lifting::Run(std::cref(entry->convert), graph, site);
  }
  const std::string_view op = node.op->is_function
                                  ? std::string_view("PartitionedCall")
                                  : node.op->name;
  if (const auto* entry = registry->Find(op))
    return Lifting::Run(entry->convert, graph, site);
  if (registry == &converters.padded &&
      (converters.tensors.Find(op) != nullptr ||
       converters.padded_sources.Find(op) != nullptr)) {
    return Stays(
        absl::StrCat("the size of its input '", what, "' differs between rows"),
        "Pad that input to one size, or mask it instead.");
  }
  return Stays(
      absl::StrCat(
          "there is no converter for ", op,
          registry == &converters.variants ? " on lists and optionals" : ""),
      "Use ops that `optimize_graph --list_ops` names, or move this "
      "one out of the map.");
}

// An op may make rows of different sizes from ordinary tensors.
absl::StatusOr<Converted> RunConverters(const Engine& engine, Graph& graph,
                                        const Site& site) {
  absl::StatusOr<Converted> converted = RunConverter(engine, graph, site);
  if (converted.ok() ||
      std::ranges::any_of(site.inputs, [](const Lifted& input) {
        return input.form() > Form::kBatched;
      }))
    return converted;
  const auto* fallback =
      engine.converters().padded_sources.Find(site.node.op->name);
  return fallback != nullptr ? Lifting::Run(fallback->convert, graph, site)
                             : converted;
}

// Guards against a faulty converter, and records what is known of the output.
absl::Status Adopt(const TensorType& row_type, const Lifted& output, Dim rows,
                   const Transaction& attempt) {
  const auto fault = [](std::string_view what) {
    return absl::InternalError(absl::StrCat("its converter returned ", what));
  };
  bool has_null = false;
  Lifted(output).ForEachPart([&](Value part) { has_null |= !part; });
  if (has_null) return fault("a null value");
  if (row_type.dtype == DType::kVariant) return absl::OkStatus();
  Shape expected = row_type.shape;
  if (const std::optional<int> axis = output.varying_axis();
      axis && expected.has_rank()) {
    if (*axis < 0 || *axis >= expected.rank())
      return fault("padding along an axis that the value does not have");
    Dims dims = expected.dims();
    dims[*axis] = Dim();
    expected = Shape(dims);
  }
  if (!output.Is<Uniform>() && !output.Is<Packed>())
    expected = expected.Batched(rows);
  if (output.value().dtype() != row_type.dtype ||
      !expected.IsCompatibleWith(output.value().shape())) {
    return fault(absl::StrCat(DTypeName(output.value().dtype()),
                              output.value().shape().ToString(), " instead of ",
                              DTypeName(row_type.dtype), expected.ToString()));
  }
  if (Node& node = *output.value().node(); attempt.Added(&node)) {
    Shape& shape = node.types[output.value().index()].shape;
    shape = Merge(expected, shape);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Converted> ConvertNode(const Engine& engine, Graph& graph,
                                      const Site& site,
                                      const LiftingConverter& own) {
  const Node& node = site.node;
  Transaction attempt(graph);
  HOIST_ASSIGN_OR_RETURN(Converted converted,
                         own ? Lifting::Run(own, graph, site)
                             : RunConverters(engine, graph, site));
  if (converted.outputs.size() != node.num_outputs()) {
    return absl::InternalError(
        absl::StrCat("its converter returned ", converted.outputs.size(),
                     " values instead of ", node.num_outputs()));
  }
  for (int i = 0; i < node.num_outputs(); ++i) {
    Lifted& output = converted.outputs[i];
    if (!site.used[i] && !output.value()) continue;
    // No converter takes both forms.
    if (site.packs && output.Is<Padded>())
      return absl::UnimplementedError("its result cannot be packed");
    HOIST_RETURN_IF_ERROR(
        Adopt(node.types[i], output, RowCount(site.rows), attempt));
    // Where gradients are kept, such a node stays in the loop. Elsewhere,
    // having none beats one that ignores the user's.
    if (HasGradientOverride(node) && IsInexact(output.value().dtype())) {
      Builder b(engine.module(), graph, node.name);
      output = output.WithValue(
          b.Op("PreventGradient", {output.value()},
               {{"message", "Its custom gradient was traced for one row."}}));
      HOIST_RETURN_IF_ERROR(b.status());
    }
  }
  attempt.Commit();
  return converted;
}

}  // namespace hoist
