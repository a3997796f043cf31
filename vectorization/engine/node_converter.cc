#include "hoist/vectorization/engine/node_converter.h"

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/graph/rewrite/transaction.h"
#include "hoist/vectorization/reasons/reasons.h"

namespace hoist {
namespace {

bool IsIrregularTensor(const Site& site, int input) {
  return site.inputs[input].is_irregular() &&
         !IsHandle(site.node.inputs[input].dtype());
}

absl::Status HasNoConverter(std::string_view op,
                            std::string_view operands = "") {
  return Stays(absl::StrCat("there is no converter for ", op, operands),
               "Use ops that `optimize_graph --list_ops` names, or move this "
               "one out of the map.");
}

// For a node whose tensors each have one size in all rows, or are boxed.
absl::StatusOr<Converted> ConvertRegular(const Engine& engine, Graph& graph,
                                         const Site& site) {
  const Node& node = site.node;
  const Converters& converters = engine.converters();
  const std::string_view op = node.op->is_function
                                  ? std::string_view("PartitionedCall")
                                  : node.op->name;
  for (int i = 0; i < node.num_inputs(); ++i) {
    if (site.inputs[i].Is<Uniform>() ||
        node.inputs[i].dtype() != DType::kVariant)
      continue;
    const auto* entry = converters.variants.Find(op);
    if (entry == nullptr) return HasNoConverter(op, " on lists and optionals");
    return Lifting::Run(entry->convert, graph, site);
  }
  absl::StatusOr<Converted> converted = HasNoConverter(op);
  const ConverterRegistry* custom = engine.options().custom;
  if (const auto* own =
          custom != nullptr ? custom->Find(node.op->name) : nullptr) {
    converted = Lifting::Run(std::cref(own->convert), graph, site);
  } else if (const auto* entry = converters.tensors.Find(op)) {
    converted = Lifting::Run(entry->convert, graph, site);
  }
  // An op may make rows of different sizes from ordinary tensors.
  const auto* source = converted.ok() ? nullptr : converters.sources.Find(op);
  return source != nullptr ? Lifting::Run(source->convert, graph, site)
                           : converted;
}

// Runs `convert` on a copy of `site` whose irregular tensors have that form.
absl::StatusOr<Converted> WithPadding(
    Form form, Graph& graph, Site site,
    absl::FunctionRef<absl::StatusOr<Converted>(const Site&)> convert) {
  Transaction attempt(graph);
  Builder b(site.batcher.module(), graph, site.node.name);
  for (int i = 0; i < site.inputs.size(); ++i) {
    if (!IsIrregularTensor(site, i)) continue;
    const Padded padded = site.inputs[i].Pad(b);
    site.inputs[i] = form == Form::kBoxed ? Lifted(Boxed(b, padded)) : padded;
  }
  HOIST_RETURN_IF_ERROR(b.status());
  HOIST_ASSIGN_OR_RETURN(Converted converted, convert(site));
  converted.pads = true;
  attempt.Commit();
  return converted;
}

// `input` is a tensor whose size differs by row.
absl::StatusOr<Converted> ConvertIrregular(const Engine& engine, Graph& graph,
                                           const Site& site, Value input) {
  const Converters& converters = engine.converters();
  const std::string_view op = site.node.op->name;
  if (KindOf(site.node) != NodeKind::kPlain) {
    return WithPadding(Form::kBoxed, graph, site, [&](const Site& boxed) {
      return ConvertRegular(engine, graph, boxed);
    });
  }
  const auto* padded = site.packs ? nullptr : converters.padded.Find(op);
  const auto* packed = converters.packed.Find(op);
  if (padded == nullptr && packed == nullptr) {
    if (converters.tensors.Find(op) == nullptr) return HasNoConverter(op);
    return Stays(absl::StrCat("the size of its input '", input.node()->name,
                              "' differs between rows"),
                 "Pad that input to one size, or mask it instead.");
  }
  const auto as_packed = [&] {
    return Lifting::Run(packed->convert, graph, site);
  };
  if (padded == nullptr) return as_packed();
  const bool is_packed = std::ranges::none_of(site.inputs, &Lifted::Is<Padded>);
  if (packed != nullptr && is_packed) {
    if (absl::StatusOr<Converted> converted = as_packed(); converted.ok())
      return converted;
  }
  absl::StatusOr<Converted> converted =
      WithPadding(Form::kPadded, graph, site, [&](const Site& inner) {
        return Lifting::Run(padded->convert, graph, inner);
      });
  if (converted.ok() || packed == nullptr || is_packed) return converted;
  absl::StatusOr<Converted> second = as_packed();
  return second.ok() ? second : converted;
}

absl::StatusOr<Converted> RunConverters(const Engine& engine, Graph& graph,
                                        const Site& site) {
  if (std::ranges::any_of(site.inputs, &Lifted::Is<Handles>))
    return Stays("each row has its own resource or variant",
                 "Give the map tensors, which may be ragged or sparse.");
  if (std::ranges::any_of(site.inputs, &Lifted::Is<Joined>))
    return Stays("it takes a ragged tensor as a variant",
                 "Hand it the tensor itself.");
  for (int i = 0; i < site.inputs.size(); ++i) {
    if (IsIrregularTensor(site, i))
      return ConvertIrregular(engine, graph, site, site.node.inputs[i]);
  }
  // Batching keeps a GELU as an exporter knows it, and masking does not.
  Module& module = engine.module();
  const bool keeps_idiom = !site.live && site.node.IsOneOf({"Erf", "Erfc"}) &&
                           IsPartOfIdiom(module.target(), site.node);
  const Module::Retarget unchecked(
      module, keeps_idiom ? Target::Stock() : module.target());
  return ConvertRegular(engine, graph, site);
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
  for (const int axis : output.varying_axes()) {
    if (!expected.has_rank()) break;
    if (axis < 0 || axis >= expected.rank())
      return fault("padding along an axis that the value does not have");
    Dims dims = expected.dims();
    dims[axis] = Dim();
    expected = Shape(dims);
  }
  if (output.Is<Boxed>()) expected = WithoutSymbols({.shape = expected}).shape;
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

bool IsPartOfIdiom(const Target& target, const Node& node) {
  return target.compiled == Target::Compiled::kNever &&
         KindOf(node) == NodeKind::kPlain && !target.Has(node.op->name);
}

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
    converted.pads |= output.Is<Padded>() || output.Is<Boxed>();
    HOIST_RETURN_IF_ERROR(
        Adopt(node.types[i], output, RowCount(site.rows), attempt));
    // Where gradients are kept, such a node stays in the loop. Elsewhere,
    // having none beats one that ignores the user's.
    if (HasOpaqueGradient(node) && IsInexact(output.value().dtype())) {
      Builder b(engine.module(), graph, node.name);
      output = output.WithValue(
          b.Op("PreventGradient", {output.value()},
               {{"message", "Its custom gradient was traced for one row."}}));
      HOIST_RETURN_IF_ERROR(b.status());
    }
  }
  if (site.packs && converted.pads)
    return absl::UnimplementedError("it cannot do without padding");
  attempt.Commit();
  return converted;
}

}  // namespace hoist
