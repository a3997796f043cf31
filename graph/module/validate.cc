#include "hoist/graph/module/validate.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/proto/attr_value.pb.h"

namespace hoist {
namespace {

bool IsOfKind(const proto::AttrValue& value, std::string_view kind) {
  if (kind.starts_with("list(")) {
    return value.has_list() ||
           value.value_case() == proto::AttrValue::VALUE_NOT_SET;
  }
  return (kind == "type" && value.has_type()) ||
         (kind == "int" && value.has_i()) ||
         (kind == "bool" && value.has_b()) ||
         (kind == "string" && value.has_s()) ||
         (kind == "float" && value.has_f()) ||
         (kind == "shape" && value.has_shape()) ||
         (kind == "tensor" && value.has_tensor()) ||
         (kind == "func" && value.has_func());
}

bool IsPlaceholder(const AttrValue* value) {
  return value != nullptr && value->message().has_placeholder();
}

// An edge without an index from an unknown op may stand for any number of
// tensors.
bool MayBeList(Value value) {
  const std::vector<std::string>& spellings = value.node()->output_spellings;
  return !spellings.empty() &&
         spellings[value.index()].find(':') == std::string::npos;
}

}  // namespace

bool HasKnownArity(const Node& node) {
  const auto is_open = [&](const ArgSignature& arg) {
    return arg.is_list() &&
           (IsPlaceholder(node.attrs.Find(arg.number_attr)) ||
            IsPlaceholder(node.attrs.Find(arg.type_list_attr)));
  };
  return node.op->is_known && std::ranges::none_of(node.op->inputs, is_open) &&
         std::ranges::none_of(node.op->outputs, is_open);
}

bool HasAllInputs(const Node& node) {
  return std::ranges::none_of(node.inputs, MayBeList);
}

absl::Status ValidateAttrs(Module& module, const Node& node) {
  for (const AttrSignature& attr : node.op->attrs) {
    const AttrValue* value = node.attrs.Find(attr.name);
    if (value == nullptr && !attr.default_value) {
      return absl::InvalidArgumentError(absl::StrCat("attr '", attr.name,
                                                     "', which ", node.op->name,
                                                     " needs, is missing"));
    }
    if (value != nullptr && !IsOfKind(value->message(), attr.kind) &&
        !IsPlaceholder(value)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "attr '", attr.name, "' must hold a value of kind ", attr.kind));
    }
  }
  for (const FunctionRef& callee : CalleesOf(node)) {
    if (!module.Op(callee.name).is_known) {
      return absl::InvalidArgumentError(absl::StrCat(
          "function '", callee.name, "' is missing from the library"));
    }
  }
  return absl::OkStatus();
}

absl::Status ExpectDType(Value value, DType dtype) {
  DType& actual = value.node()->types[value.index()].dtype;
  if (actual == DType::kUnknown) actual = dtype;
  if (actual == dtype || dtype == DType::kUnknown) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("'", value.node()->name, "' gives ", DTypeName(actual),
                   " where ", DTypeName(dtype), " is expected"));
}

absl::Status ValidateInputs(const Node& node) {
  if (!HasKnownArity(node) || !HasAllInputs(node)) return absl::OkStatus();
  HOIST_ASSIGN_OR_RETURN(const std::vector<DType> dtypes,
                         node.op->Types(node.op->inputs, node.attrs));
  if (dtypes.size() != node.inputs.size()) {
    return absl::InvalidArgumentError(
        absl::StrCat(node.op->name, " takes ", dtypes.size(),
                     " inputs here, but is given ", node.inputs.size()));
  }
  for (int i = 0; i < node.num_inputs(); ++i) {
    if (const absl::Status status = ExpectDType(node.inputs[i], dtypes[i]);
        !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(
          "input ", i, " of ", node.op->name, ": ", status.message()));
    }
  }
  return absl::OkStatus();
}

absl::Status Validate(const Graph& graph) {
  for (const Node* node : graph.nodes()) {
    if (const absl::Status status = ValidateInputs(*node); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(graph.Describe(node->name), ": ", status.message()));
    }
  }
  return graph.TopologicalOrder().status();
}

}  // namespace hoist
