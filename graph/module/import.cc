#include "hoist/graph/module/import.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/validate.h"
#include "hoist/proto/graph.pb.h"

namespace hoist {
namespace {

using NodeDefs = google::protobuf::RepeatedPtrField<proto::NodeDef>;
using Edges = absl::InlinedVector<Value, 2>;

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

// Fills in placeholders, also those that are passed on to other functions.
absl::Status Bind(proto::AttrValue& value, const AttrMap& bindings) {
  if (value.has_placeholder()) {
    const AttrValue* bound = bindings.Find(value.placeholder());
    if (bound == nullptr)
      return Invalid("no value is given for the attr '", value.placeholder(),
                     "'");
    value = bound->message();
    return absl::OkStatus();
  }
  std::vector<proto::NameAttrList*> functions;
  if (value.has_func()) functions.push_back(value.mutable_func());
  for (int i = 0; i < value.list().func_size(); ++i) {
    functions.push_back(value.mutable_list()->mutable_func(i));
  }
  for (proto::NameAttrList* function : functions) {
    for (auto& [name, nested] : *function->mutable_attr())
      HOIST_RETURN_IF_ERROR(Bind(nested, bindings));
  }
  return absl::OkStatus();
}

absl::StatusOr<int> ParseIndex(std::string_view text) {
  int index = 0;
  if (!absl::SimpleAtoi(text, &index) || index < 0 || index >= kMaxOutputs) {
    return Invalid("'", text, "' is not an output index");
  }
  return index;
}

class Importer {
 public:
  Importer(Module& module, const proto::FunctionDef* function,
           const AttrMap* bindings)
      : module_(module), function_(function), bindings_(bindings) {}

  absl::StatusOr<Graph> Import(const NodeDefs& defs) && {
    if (function_ != nullptr) HOIST_RETURN_IF_ERROR(AddParameters());
    const int first = graph_.size();
    by_name_.reserve(defs.size());
    for (const proto::NodeDef& def : defs)
      HOIST_RETURN_IF_ERROR(At(def.name(), AddNode(def)));
    for (Node* node : graph_.nodes().subspan(first))
      HOIST_RETURN_IF_ERROR(At(node->name, Connect(*node)));
    if (function_ != nullptr) HOIST_RETURN_IF_ERROR(InFunction(AddResults()));
    HOIST_RETURN_IF_ERROR(Validate(graph_));
    return std::move(graph_);
  }

 private:
  absl::Status At(std::string_view node, const absl::Status& status) const {
    return status.ok() ? status
                       : Invalid(graph_.Describe(node), ": ", status.message());
  }

  absl::Status InFunction(const absl::Status& status) const {
    return status.ok()
               ? status
               : Invalid("function '", graph_.name, "': ", status.message());
  }

  // The dtypes of a parameter or result.
  absl::StatusOr<std::vector<DType>> TypesOf(const ArgSignature& arg) const {
    if (bindings_ == nullptr) return std::vector{arg.dtype};
    std::vector<DType> dtypes;
    HOIST_RETURN_IF_ERROR(
        module_.Op(graph_.name).AppendTypes(arg, *bindings_, dtypes));
    return dtypes;
  }

  absl::Status AddParameters() {
    graph_.name = function_->signature().name();
    graph_.origin = function_;
    graph_.attrs = BorrowAttrs(function_->attr());
    const std::vector<ArgSignature>& args = module_.Op(graph_.name).inputs;
    for (int i = 0; i < args.size(); ++i) {
      const absl::StatusOr<std::vector<DType>> dtypes = TypesOf(args[i]);
      HOIST_RETURN_IF_ERROR(InFunction(dtypes.status()));
      HOIST_RETURN_IF_ERROR(InFunction(module_.AdmitList(std::ssize(*dtypes))));
      Node* node =
          graph_.Add({.name = args[i].name, .op = &Node::ParameterOp()});
      if (const auto attrs = function_->arg_attr().find(i);
          attrs != function_->arg_attr().end()) {
        node->attrs = BorrowAttrs(attrs->second.attr());
      }
      // Inference finds a variable's type in the attrs that VarHandleOp has for
      // it.
      if (const auto& handles =
              function_->signature().input_arg(i).handle_data();
          handles.size() == 1 && args[i].dtype == DType::kResource) {
        node->attrs.Set("dtype", static_cast<DType>(handles[0].dtype()));
        node->attrs.Set("shape", ShapeFromProto(handles[0].shape()));
      }
      for (const DType dtype : *dtypes) {
        graph_.parameters.push_back(node->output(node->num_outputs()));
        node->types.push_back({dtype});
      }
      HOIST_RETURN_IF_ERROR(At(node->name, Name(*node)));
    }
    return absl::OkStatus();
  }

  absl::Status Name(Node& node) {
    if (node.name.empty())
      return Invalid("it has no name (its op is '", node.op->name, "')");
    if (node.name.starts_with('^') || absl::StrContains(node.name, ':'))
      return Invalid("a name cannot start with '^' or hold ':', as edges do");
    if (by_name_.emplace(node.name, &node).second) return absl::OkStatus();
    return Invalid("duplicate name: another node or parameter has it too");
  }

  absl::Status AddNode(const proto::NodeDef& def) {
    if (def.op().empty()) return Invalid("it has no op");
    Node& node = *graph_.Add({.name = def.name(),
                              .op = &module_.Op(def.op()),
                              .attrs = BorrowAttrs(def.attr()),
                              .device = def.device(),
                              .origin = &def});
    HOIST_RETURN_IF_ERROR(Name(node));
    if (bindings_ != nullptr) {
      for (const auto& [name, value] : def.attr()) {
        if (!value.has_placeholder() && !value.has_func() &&
            value.list().func().empty())
          continue;
        proto::AttrValue bound = value;
        HOIST_RETURN_IF_ERROR(Bind(bound, *bindings_));
        node.attrs.Set(name, AttrValue(std::move(bound)));
      }
    }
    if (!HasKnownArity(node)) return absl::OkStatus();
    HOIST_RETURN_IF_ERROR(ValidateAttrs(module_, node));
    HOIST_ASSIGN_OR_RETURN(const auto dtypes,
                           node.op->Types(node.op->outputs, node.attrs));
    HOIST_RETURN_IF_ERROR(module_.AdmitList(std::ssize(dtypes)));
    for (const DType dtype : dtypes) node.types.push_back({dtype});
    return absl::OkStatus();
  }

  absl::Status Connect(Node& node) {
    for (const std::string_view edge : node.origin->input()) {
      const absl::Status status = edge.starts_with('^')
                                      ? AppendControl(edge.substr(1), node)
                                      : AppendValues(edge, node.inputs);
      if (!status.ok())
        return Invalid("input '", edge, "': ", status.message());
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Node*> Find(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end())
      return Invalid("there is no node named '", name, "'");
    return found->second;
  }

  absl::Status AppendControl(std::string_view source, Node& node) {
    HOIST_ASSIGN_OR_RETURN(node.control_inputs.emplace_back(), Find(source));
    return absl::OkStatus();
  }

  // In a function, one edge can stand for a whole list.
  absl::Status AppendValues(std::string_view edge, Edges& values) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(edge, absl::MaxSplits(':', 1));
    HOIST_ASSIGN_OR_RETURN(Node* const source, Find(parts.first));
    const std::string_view output = parts.second;
    if (function_ == nullptr)
      return AppendNumbered(*source, output.empty() ? "0" : output, values);
    if (source->is_parameter())
      return AppendRange(*source, 0, source->num_outputs(), output, values);
    if (output.empty())
      return Invalid(
          "in a function, an edge is written 'node:output_name:index'");
    if (HasKnownArity(*source)) return AppendNamed(*source, output, values);

    std::vector<std::string>& spellings = source->output_spellings;
    const int index = static_cast<int>(std::ranges::find(spellings, output) -
                                       spellings.begin());
    if (index == spellings.size()) {
      spellings.emplace_back(output);
      source->types.emplace_back();
    }
    values.push_back(source->output(index));
    return absl::OkStatus();
  }

  absl::Status AppendNumbered(Node& source, std::string_view index_text,
                              Edges& values) {
    HOIST_ASSIGN_OR_RETURN(const int index, ParseIndex(index_text));
    if (!HasKnownArity(source) && index >= source.num_outputs()) {
      HOIST_RETURN_IF_ERROR(
          module_.AdmitList(index + 1 - source.num_outputs()));
      source.types.resize(index + 1);
    }
    return AppendRange(source, 0, source.num_outputs(), index_text, values);
  }

  absl::Status AppendNamed(Node& source, std::string_view output,
                           Edges& values) {
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(output, absl::MaxSplits(':', 1));
    int begin = 0;
    for (const ArgSignature& arg : source.op->outputs) {
      const int count = source.op->Count(arg, source.attrs);
      if (arg.name == parts.first)
        return AppendRange(source, begin, count, parts.second, values);
      begin += count;
    }
    return Invalid("'", source.name, "' (", source.op->name,
                   ") has no output named '", parts.first, "'");
  }

  // Appends one of `count` outputs, or all of them if there is no index.
  absl::Status AppendRange(Node& source, int begin, int count,
                           std::string_view index_text, Edges& values) {
    if (index_text.empty()) {
      HOIST_RETURN_IF_ERROR(module_.AdmitList(count));
      for (int i = 0; i < count; ++i)
        values.push_back(source.output(begin + i));
      return absl::OkStatus();
    }
    HOIST_ASSIGN_OR_RETURN(const int index, ParseIndex(index_text));
    if (index >= count) {
      return Invalid("output index ", index, " is out of range; '", source.name,
                     "' (", source.op->name, ") has ", count);
    }
    values.push_back(source.output(begin + index));
    return absl::OkStatus();
  }

  absl::Status AddResult(const ArgSignature& arg) {
    const auto edge = function_->ret().find(arg.name);
    if (edge == function_->ret().end())
      return Invalid("`ret` has no entry for it");
    Edges values;
    HOIST_RETURN_IF_ERROR(AppendValues(edge->second, values));
    HOIST_ASSIGN_OR_RETURN(const std::vector<DType> dtypes, TypesOf(arg));
    if (values.size() != dtypes.size()) {
      return Invalid("'", edge->second, "' is ", values.size(),
                     " tensors, not ", dtypes.size());
    }
    for (int i = 0; i < values.size(); ++i) {
      HOIST_RETURN_IF_ERROR(ExpectDType(values[i], dtypes[i]));
      graph_.results.push_back(values[i]);
    }
    return absl::OkStatus();
  }

  absl::Status AddResults() {
    for (const ArgSignature& arg : module_.Op(graph_.name).outputs) {
      const absl::Status status = AddResult(arg);
      if (!status.ok())
        return Invalid("result '", arg.name, "': ", status.message());
    }
    for (const auto& [name, source] : function_->control_ret()) {
      const absl::StatusOr<Node*> node = Find(source);
      if (!node.ok())
        return Invalid("control output '", name,
                       "': ", node.status().message());
      graph_.control_outputs.push_back({name, *node});
    }
    std::ranges::sort(graph_.control_outputs, {}, &ControlOutput::name);
    return absl::OkStatus();
  }

  Module& module_;
  const proto::FunctionDef* function_;
  const AttrMap* bindings_;
  Graph graph_;
  absl::flat_hash_map<std::string_view, Node*> by_name_;
};

}  // namespace

absl::StatusOr<Graph> ImportTopGraph(Module& module,
                                     const proto::GraphDef& def) {
  return Importer(module, nullptr, nullptr).Import(def.node());
}

absl::StatusOr<Graph> ImportFunction(Module& module,
                                     const proto::FunctionDef& def,
                                     const AttrMap* bindings) {
  return Importer(module, &def, bindings).Import(def.node_def());
}

}  // namespace hoist
