#include "hoist/graph/module/export.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {
namespace {

using NodeDefs = google::protobuf::RepeatedPtrField<proto::NodeDef>;

void MakeNamesUnique(Graph& graph, const OpSignature* signature) {
  // The value is the last suffix tried for that name.
  absl::flat_hash_map<std::string_view, int> taken;
  taken.reserve(graph.size());
  const auto is_fixed = [](const Node* node) {
    return !node->generated || node->is_parameter();
  };
  for (const Node* node : graph.nodes()) {
    if (is_fixed(node)) taken.emplace(node->name, 0);
  }
  // Python makes nodes of a function's results when it loads one.
  if (signature != nullptr) {
    for (const ArgSignature& result : signature->outputs)
      taken.emplace(result.name, 0);
  }
  for (Node* node : graph.nodes()) {
    if (is_fixed(node)) continue;
    if (const auto clash = taken.find(node->name); clash != taken.end()) {
      while (taken.contains(node->name))
        node->name = absl::StrCat(clash->first, "_", ++clash->second);
    }
    taken.emplace(node->name, 0);
  }
}

std::string TopGraphEdge(Value value) {
  const std::string& name = value.node()->name;
  return value.index() == 0 ? name : absl::StrCat(name, ":", value.index());
}

std::string FunctionEdge(Value value) {
  const Node& node = *value.node();
  if (!node.output_spellings.empty()) {
    return absl::StrCat(node.name, ":", node.output_spellings[value.index()]);
  }
  int index = value.index();
  for (const ArgSignature& arg : node.op->outputs) {
    const int count = node.op->Count(arg, node.attrs);
    if (index < count)
      return absl::StrCat(node.name, ":", arg.name, ":", index);
    index -= count;
  }
  return node.name;
}

// A While may have gained some, of which its full type says nothing.
int CountCarries(const proto::NodeDef& def) {
  const auto dtypes = def.attr().find("T");
  return dtypes != def.attr().end() ? dtypes->second.list().type_size() : 0;
}

void CopyUnreadFields(const proto::NodeDef& origin, proto::NodeDef& def) {
  if (origin.has_experimental_debug_info()) {
    *def.mutable_experimental_debug_info() = origin.experimental_debug_info();
  }
  if (origin.has_experimental_type() && origin.op() == def.op() &&
      CountCarries(origin) == CountCarries(def)) {
    *def.mutable_experimental_type() = origin.experimental_type();
  }
  if (!origin.unknown_fields().empty())
    def.mutable_unknown_fields()->MergeFrom(origin.unknown_fields());
}

void ExportNodes(const Graph& graph, std::string (*edge)(Value),
                 NodeDefs& defs) {
  const std::vector<Node*> order = graph.TopologicalOrder().value_or(
      std::vector<Node*>(graph.nodes().begin(), graph.nodes().end()));
  defs.Reserve(graph.size());
  for (const Node* node : order) {
    if (node->is_parameter()) continue;
    proto::NodeDef& def = *defs.Add();
    def.set_name(node->name);
    def.set_op(node->op->name);
    if (!node->device.empty()) def.set_device(node->device);
    for (const Value input : node->inputs) def.add_input(edge(input));
    absl::flat_hash_set<const Node*> seen;
    for (const Node* control : node->control_inputs) {
      if (seen.insert(control).second)
        def.add_input(absl::StrCat("^", control->name));
    }
    AttrsToProto(node->attrs, *def.mutable_attr());
    if (node->origin != nullptr) CopyUnreadFields(*node->origin, def);
  }
}

void ExportArg(const std::string& name, const TensorType& type,
               proto::OpDef::ArgDef& arg) {
  arg.set_name(name);
  arg.set_type(static_cast<proto::DataType>(type.dtype));
  // Python needs this to differentiate with respect to a variable.
  if (const HandleType* variable =
          HandleOf(type, HandleType::Kind::kVariable)) {
    auto& handle = *arg.add_handle_data();
    handle.set_dtype(static_cast<proto::DataType>(variable->item.dtype));
    ShapeToProto(variable->item.shape, *handle.mutable_shape());
  }
}

void ExportSignature(const Graph& graph, const OpSignature& signature,
                     proto::FunctionDef& def) {
  proto::OpDef& op = *def.mutable_signature();
  op.set_name(graph.name);
  op.set_is_stateful(signature.is_stateful);
  for (int i = 0; i < graph.parameters.size(); ++i) {
    ExportArg(signature.inputs[i].name, graph.parameters[i].type(),
              *op.add_input_arg());
    // tf.saved_model.load takes a shape that is not declared here for unknown.
    if (const Value parameter = graph.parameters[i];
        !IsHandle(parameter.dtype()) && parameter.shape().has_rank()) {
      AttrsToProto({{"_output_shapes", std::vector{parameter.shape()}}},
                   *(*def.mutable_arg_attr())[i].mutable_attr());
    }
  }
  for (int i = 0; i < graph.results.size(); ++i) {
    ExportArg(signature.outputs[i].name, graph.results[i].type(),
              *op.add_output_arg());
  }
  for (const ControlOutput& output : graph.control_outputs)
    op.add_control_output(output.name);
  AttrsToProto(graph.attrs, *def.mutable_attr());
}

}  // namespace

void ExportTopGraph(Graph& graph, proto::GraphDef& def) {
  MakeNamesUnique(graph, nullptr);
  ExportNodes(graph, TopGraphEdge, *def.mutable_node());
}

void ExportFunction(Graph& graph, const OpSignature& signature,
                    proto::FunctionDef& def) {
  MakeNamesUnique(graph, &signature);
  if (graph.origin == nullptr) {
    absl::flat_hash_set<const Node*> seen;
    std::erase_if(graph.control_outputs, [&](const ControlOutput& output) {
      return output.node->is_parameter() || !seen.insert(output.node).second;
    });
    for (ControlOutput& output : graph.control_outputs)
      output.name = output.node->name;
    ExportSignature(graph, signature, def);
  }
  ExportNodes(graph, FunctionEdge, *def.mutable_node_def());
  for (int i = 0; i < graph.results.size(); ++i) {
    (*def.mutable_ret())[signature.outputs[i].name] =
        FunctionEdge(graph.results[i]);
  }
  for (const ControlOutput& output : graph.control_outputs) {
    (*def.mutable_control_ret())[output.name] = output.node->name;
  }
}

}  // namespace hoist
