#include "hoist/optimizer/formats/saved_gradients.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ops/custom_gradient.h"
#include "hoist/graph/ops/tensorflow_ops.h"

namespace hoist {
namespace {

using proto::FunctionDef;
using proto::NodeDef;

constexpr char kOverride[] = "_gradient_op_type";

const FunctionDef* FindDefinition(const proto::FunctionDefLibrary& library,
                                  std::string_view name) {
  for (const FunctionDef& function : library.function()) {
    if (function.signature().name() == name) return &function;
  }
  return nullptr;
}

std::string OverrideOf(const NodeDef& node) {
  const auto name = node.attr().find(kOverride);
  return node.op() == "IdentityN" && name != node.attr().end()
             ? name->second.s()
             : "";
}

// From "node:1", as Python names a tensor, to an input of a node.
std::optional<std::string> EdgeOf(const FunctionDef& function,
                                  std::string_view tensor) {
  const std::pair<std::string, std::string> parts = absl::StrSplit(tensor, ':');
  const auto& [name, number] = parts;
  int index = 0;
  if (!absl::SimpleAtoi(number, &index) || index < 0) return std::nullopt;
  for (const auto& argument : function.signature().input_arg()) {
    if (argument.name() == name) return name;
  }
  const auto node =
      std::ranges::find(function.node_def(), name, &NodeDef::name);
  const auto op = node != function.node_def().end() ? TensorFlowOp(node->op())
                                                    : std::nullopt;
  if (!op) return std::nullopt;
  for (const ArgSignature& output : op->outputs) {
    const int count = op->Count(output, BorrowAttrs(node->attr()));
    if (index < count) return absl::StrCat(name, ":", output.name, ":", index);
    index -= std::max(count, 0);
  }
  return std::nullopt;
}

bool UsesArgument(const FunctionDef& function, const std::string& name) {
  return std::ranges::any_of(
             function.node_def(),
             [&](const NodeDef& node) {
               return std::ranges::count(node.input(), name) > 0 ||
                      std::ranges::count(node.input(), "^" + name) > 0;
             }) ||
         std::ranges::any_of(function.ret(), [&](const auto& result) {
           return result.second == name;
         });
}

// A copy whose argument i is the one at `sources[i]`. For a -1 it is one that
// nothing uses, of `dtypes[i]`.
FunctionDef WithArguments(const FunctionDef& function,
                          const std::vector<int64_t>& sources,
                          const proto::AttrValue::ListValue& dtypes = {}) {
  FunctionDef copy = function;
  copy.mutable_signature()->clear_input_arg();
  copy.clear_arg_attr();
  copy.mutable_attr()->erase("_input_shapes");
  for (int i = 0; i < sources.size(); ++i) {
    auto& argument = *copy.mutable_signature()->add_input_arg();
    const int source = static_cast<int>(sources[i]);
    if (source < 0) {
      argument.set_name(absl::StrCat("hoist_unused_", i));
      argument.set_type(dtypes.type(i));
      continue;
    }
    argument = function.signature().input_arg(source);
    if (const auto attrs = function.arg_attr().find(source);
        attrs != function.arg_attr().end())
      (*copy.mutable_arg_attr())[i] = attrs->second;
  }
  return copy;
}

void Describe(proto::StructuredValue& value, proto::DataType dtype) {
  value.mutable_tensor_spec_value()->set_dtype(dtype);
  value.mutable_tensor_spec_value()->mutable_shape()->set_unknown_rank(true);
}

// The loader makes of it a function from the gradient of each output of an op
// to that of each input.
void Describe(proto::SavedConcreteFunction& saved,
              const CustomGradient& gradient,
              const proto::AttrValue::ListValue& dtypes) {
  auto& signature =
      *saved.mutable_canonicalized_input_signature()->mutable_tuple_value();
  auto& arguments = *signature.add_values()->mutable_tuple_value();
  signature.add_values()->mutable_dict_value();
  auto& results = *saved.mutable_output_signature()->mutable_list_value();
  for (int i = 0; i < dtypes.type_size(); ++i) {
    Describe(*arguments.add_values(), dtypes.type(i));
    proto::StructuredValue& result = *results.add_values();
    result.mutable_none_value();
    if (std::ranges::count(gradient.outgoing, i) > 0)
      Describe(result, dtypes.type(i));
  }
}

// A function that is nothing but `node`.
FunctionDef FunctionOf(const NodeDef& node, const std::string& gradient) {
  FunctionDef function;
  NodeDef& inner = *function.add_node_def();
  inner.set_name("custom");
  inner.set_op(node.op());
  const proto::AttrValue& dtypes = node.attr().at("T");
  (*inner.mutable_attr())["T"] = dtypes;
  (*inner.mutable_attr())[kOverride].set_s(gradient);
  for (int i = 0; i < dtypes.list().type_size(); ++i) {
    auto& input = *function.mutable_signature()->add_input_arg();
    auto& output = *function.mutable_signature()->add_output_arg();
    input.set_name(absl::StrCat("input_", i));
    output.set_name(absl::StrCat("output_", i));
    input.set_type(dtypes.list().type(i));
    output.set_type(input.type());
    inner.add_input(input.name());
    (*function.mutable_ret())[output.name()] =
        absl::StrCat("custom:output:", i);
  }
  return function;
}

void EraseSpelling(NodeDef& node) {
  for (const auto& [name, value] : CustomGradient().ToAttrs())
    node.mutable_attr()->erase(name);
}

void KeepFirstInputs(NodeDef& node, int count) {
  auto& dtypes = *(*node.mutable_attr())["T"].mutable_list()->mutable_type();
  node.mutable_input()->DeleteSubrange(count, dtypes.size() - count);
  dtypes.Truncate(count);
}

}  // namespace

SavedGradients::SavedGradients(proto::MetaGraphDef& meta_graph)
    : meta_graph_(meta_graph) {
  const proto::SavedObjectGraph& objects = meta_graph.object_graph_def();
  const proto::FunctionDefLibrary& library = meta_graph.graph_def().library();
  absl::flat_hash_map<std::string, std::string> gradients;
  for (const auto& entry : library.registered_gradients()) {
    names_.insert(entry.registered_op_type());
    gradients[entry.registered_op_type()] = entry.gradient_func();
  }
  for (const FunctionDef& function : library.function())
    names_.insert(function.signature().name());

  absl::flat_hash_set<std::string> opaque;
  for (int i = 0, size = library.function_size(); i < size; ++i) {
    FunctionDef& function =
        *meta_graph.mutable_graph_def()->mutable_library()->mutable_function(i);
    for (NodeDef& node : *function.mutable_node_def()) {
      const auto name = gradients.find(OverrideOf(node));
      if (name == gradients.end()) continue;
      const FunctionDef* gradient = FindDefinition(library, name->second);
      if (gradient == nullptr || !SpellOut(function, node, *gradient))
        opaque.insert(name->second);
    }
  }
  for (const auto& [name, saved] : objects.concrete_functions()) {
    const bool is_gradient =
        std::ranges::count(library.registered_gradients(), name,
                           &proto::RegisteredGradient::gradient_func) > 0;
    for (const int id : saved.bound_inputs()) {
      if (id >= 0 && id < objects.nodes_size() &&
          (!is_gradient || opaque.contains(name)))
        pinned_.insert(objects.nodes(id).captured_tensor().concrete_function());
    }
  }
}

bool SavedGradients::SpellOut(FunctionDef& function, NodeDef& node,
                              const FunctionDef& gradient) {
  const proto::SavedObjectGraph& objects = meta_graph_.object_graph_def();
  const auto entry =
      objects.concrete_functions().find(gradient.signature().name());
  const auto dtypes = node.attr().find("T");
  if (entry == objects.concrete_functions().end() ||
      dtypes == node.attr().end() ||
      std::ranges::any_of(gradient.node_def(), [](const NodeDef& inner) {
        return !OverrideOf(inner).empty();
      }))
    return false;
  const proto::SavedConcreteFunction& saved = entry->second;
  const auto& arguments = gradient.signature().input_arg();
  const auto& results = saved.output_signature().list_value().values();
  const int count = dtypes->second.list().type_size();
  if (arguments.size() != count + saved.bound_inputs_size() ||
      results.size() != count || node.input_size() < count)
    return false;

  CustomGradient spelled;
  for (int i = 0; i < count; ++i) {
    if (UsesArgument(gradient, arguments[i].name()))
      spelled.incoming.push_back(i);
    if (results[i].has_none_value()) continue;
    if (!results[i].has_tensor_spec_value()) return false;
    spelled.outgoing.push_back(i);
  }
  std::vector<std::string> edges;
  for (const int id : saved.bound_inputs()) {
    if (id < 0 || id >= objects.nodes_size()) return false;
    const proto::CapturedTensor& tensor = objects.nodes(id).captured_tensor();
    const std::optional<std::string> edge = EdgeOf(function, tensor.name());
    if (tensor.concrete_function() != function.signature().name() || !edge)
      return false;
    spelled.saved.push_back(count + std::ssize(edges));
    edges.push_back(*edge);
  }

  std::vector<int64_t> kept = spelled.incoming;
  kept.insert(kept.end(), spelled.saved.begin(), spelled.saved.end());
  spelled.backward.name =
      AddFunction(WithArguments(gradient, kept)).signature().name();
  AttrMapProto attrs;
  AttrsToProto(spelled.ToAttrs(), attrs);
  node.mutable_attr()->insert(attrs.begin(), attrs.end());
  for (int i = 0; i < edges.size(); ++i) {
    (*node.mutable_attr())["T"].mutable_list()->add_type(
        arguments[count + i].type());
    node.add_input(edges[i]);
    std::rotate(node.mutable_input()->begin() + count + i,
                node.mutable_input()->end() - 1, node.mutable_input()->end());
  }
  originals_[{function.signature().name(), node.name()}] = count;
  return true;
}

// A loaded gradient finds tensors only in a function that is called, and not in
// a loop or a branch. So the node becomes a call.
void SavedGradients::Wrap(NodeDef& node) {
  const CustomGradient gradient =
      CustomGradient::FromAttrs(BorrowAttrs(node.attr()));
  proto::FunctionDefLibrary& library =
      *meta_graph_.mutable_graph_def()->mutable_library();
  const FunctionDef* backward = FindDefinition(library, gradient.backward.name);
  const proto::AttrValue dtypes = (*node.mutable_attr())["T"];
  const int count = dtypes.list().type_size();
  if (backward == nullptr ||
      backward->signature().input_arg_size() !=
          gradient.incoming.size() + gradient.saved.size() ||
      !gradient.Fits(count))
    return;

  std::vector<int64_t> sources(count, -1);
  for (int i = 0; i < gradient.incoming.size(); ++i)
    sources[gradient.incoming[i]] = i;
  for (int i = 0; i < gradient.saved.size(); ++i)
    sources.push_back(std::ssize(gradient.incoming) + i);
  proto::RegisteredGradient& entry = *library.add_registered_gradients();
  entry.set_registered_op_type(NewName("CustomGradient-hoist"));
  entry.set_gradient_func(
      AddFunction(WithArguments(*backward, sources, dtypes.list()))
          .signature()
          .name());
  FunctionDef forward = FunctionOf(node, entry.registered_op_type());
  forward.mutable_signature()->set_name("custom_gradient");
  const std::string name = AddFunction(std::move(forward)).signature().name();

  proto::SavedObjectGraph& objects = *meta_graph_.mutable_object_graph_def();
  proto::SavedConcreteFunction& saved =
      (*objects.mutable_concrete_functions())[entry.gradient_func()];
  Describe(saved, gradient, dtypes.list());
  for (const int64_t input : gradient.saved) {
    saved.add_bound_inputs(objects.nodes_size());
    auto& tensor = *objects.add_nodes()->mutable_captured_tensor();
    tensor.set_name(absl::StrCat("input_", input, ":0"));
    tensor.set_concrete_function(name);
  }
  node.set_op("PartitionedCall");
  node.clear_attr();
  for (const char* attr : {"Tin", "Tout"})
    (*node.mutable_attr())[attr] = dtypes;
  (*node.mutable_attr())["f"].mutable_func()->set_name(name);
}

void SavedGradients::Store() && {
  if (originals_.empty()) return;
  auto& functions =
      *meta_graph_.mutable_graph_def()->mutable_library()->mutable_function();
  for (const FunctionDef& function : functions)
    names_.insert(function.signature().name());
  absl::flat_hash_set<std::string> spelled;
  for (int i = 0, size = functions.size(); i < size; ++i) {
    for (NodeDef& node : *functions[i].mutable_node_def()) {
      const std::string backward =
          CustomGradient::FromAttrs(BorrowAttrs(node.attr())).backward.name;
      if (backward.empty()) continue;
      spelled.insert(backward);
      const auto original =
          originals_.find({functions[i].signature().name(), node.name()});
      if (original == originals_.end()) {
        Wrap(node);
      } else {
        EraseSpelling(node);
        KeepFirstInputs(node, original->second);
      }
    }
  }
  functions.erase(
      std::remove_if(functions.begin(), functions.end(),
                     [&](const FunctionDef& function) {
                       return spelled.contains(function.signature().name());
                     }),
      functions.end());
}

std::string SavedGradients::NewName(const std::string& stem) {
  std::string name = stem;
  for (int i = 1; !names_.insert(name).second; ++i)
    name = absl::StrCat(stem, "_", i);
  return name;
}

FunctionDef& SavedGradients::AddFunction(FunctionDef function) {
  function.mutable_signature()->set_name(NewName(function.signature().name()));
  return *meta_graph_.mutable_graph_def()->mutable_library()->add_function() =
             std::move(function);
}

}  // namespace hoist
