#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ops/tensorflow_ops.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {
namespace {

using NodeDefs = google::protobuf::RepeatedPtrField<proto::NodeDef>;

std::string DTypeText(int dtype) {
  return absl::AsciiStrToLower(
      absl::StripPrefix(DTypeName(static_cast<DType>(dtype)), "DT_"));
}

std::string TensorText(const AttrValue& tensor) {
  const TensorType type = TypeOfTensor(tensor);
  if (const auto ints = type.Ints())
    return type.shape.rank() == 0
               ? absl::StrCat(ints->front())
               : absl::StrCat("[", absl::StrJoin(*ints, ","), "]");
  if (type.dtype == DType::kString && type.shape.rank() == 0)
    return absl::StrCat("\"", tensor.message().tensor().string_val(0), "\"");
  const std::optional<double> number = SingleNumber(tensor);
  if (!number || type.shape.rank() != 0) return "const";
  const std::string text = absl::StrCat(*number);
  return text.find_first_not_of("-0123456789") == std::string::npos
             ? text + ".0"
             : text;
}

std::string AttrText(const proto::AttrValue& value) {
  std::vector<std::string> items;
  switch (value.value_case()) {
    case proto::AttrValue::kS:
      if (value.s().find('\0') != std::string::npos) return "bytes";
      return absl::StrCat("\"", value.s(), "\"");
    case proto::AttrValue::kI:
      return absl::StrCat(value.i());
    case proto::AttrValue::kF:
      return absl::StrCat("{f: ", value.f(), "}");
    case proto::AttrValue::kB:
      return value.b() ? "true" : "false";
    case proto::AttrValue::kType:
      return DTypeText(value.type());
    case proto::AttrValue::kShape:
      return ShapeFromProto(value.shape()).ToString();
    case proto::AttrValue::kTensor:
      return TensorText(AttrValue::Borrow(value));
    case proto::AttrValue::kFunc:
      return absl::StrCat("@", value.func().name());
    default:
      for (const auto& s : value.list().s())
        items.push_back(absl::StrCat("\"", s, "\""));
      for (const auto i : value.list().i()) items.push_back(absl::StrCat(i));
      for (const int type : value.list().type())
        items.push_back(DTypeText(type));
      for (const auto& shape : value.list().shape())
        items.push_back(ShapeFromProto(shape).ToString());
      for (const auto& function : value.list().func())
        items.push_back(absl::StrCat("@", function.name()));
      return absl::StrCat("(", absl::StrJoin(items, ","), ")");
  }
}

// Whether the attr is a hint to TensorFlow, a default, or follows from the
// inputs.
bool GoesWithoutSaying(const OpSignature& op, const std::string& name,
                       const AttrValue& value) {
  if (name.starts_with('_')) return !name.starts_with("_hoist");
  const AttrValue* usual = op.AttrOrDefault({}, name);
  return (usual != nullptr &&
          AttrText(usual->message()) == AttrText(value.message())) ||
         std::ranges::any_of(op.inputs, [&](const ArgSignature& arg) {
           return name == arg.type_attr || name == arg.number_attr ||
                  name == arg.type_list_attr;
         });
}

std::string AttrsText(const proto::NodeDef& node) {
  const OpSignature op = TensorFlowOp(node.op()).value_or(OpSignature());
  std::string text;
  for (const auto& [name, value] : BorrowAttrs(node.attr())) {
    if (!GoesWithoutSaying(op, name, value))
      absl::StrAppend(&text, " ", name, "=", AttrText(value.message()));
  }
  if (!node.device().empty())
    absl::StrAppend(&text, " device=\"", node.device(), "\"");
  return text;
}

// Such a constant stands only where it is used.
bool IsLiteral(const proto::NodeDef& node) {
  return node.op() == "Const" && node.input().empty();
}

// Writes the nodes of the top graph, or of one function.
class NodePrinter {
 public:
  explicit NodePrinter(const NodeDefs& nodes) : nodes_(nodes) {
    for (const proto::NodeDef& node : nodes) by_name_[node.name()] = &node;
  }

  std::string Edge(const std::string& edge) const {
    const std::vector<std::string> parts = absl::StrSplit(edge, ':');
    const auto found = by_name_.find(parts[0]);
    if (found == by_name_.end()) return edge;
    const proto::NodeDef& source = *found->second;
    if (IsLiteral(source)) return AttrText(source.attr().at("value"));
    if (parts.size() < 3) return edge;
    int index = std::stoi(parts[2]);
    const OpSignature op = TensorFlowOp(source.op()).value_or(OpSignature());
    for (int i = 0; i < op.outputs.size() && op.outputs[i].name != parts[1];
         ++i)
      index += op.Count(op.outputs[i], BorrowAttrs(source.attr()));
    return index == 0 ? parts[0] : absl::StrCat(parts[0], ":", index);
  }

  std::string Lines(std::string_view indent, bool with_attrs) const {
    std::string text;
    for (const proto::NodeDef& node : nodes_) {
      if (IsLiteral(node)) continue;
      std::vector<std::string> inputs;
      for (const std::string& input : node.input())
        inputs.push_back(Edge(input));
      absl::StrAppend(&text, indent, node.name(), " = ", node.op(), "(",
                      absl::StrJoin(inputs, ", "), ")",
                      with_attrs ? AttrsText(node) : "", "\n");
    }
    return text;
  }

 private:
  const NodeDefs& nodes_;
  std::map<std::string, const proto::NodeDef*> by_name_;
};

std::string FunctionText(const proto::FunctionDef& function) {
  std::vector<std::string> parameters;
  for (const auto& arg : function.signature().input_arg())
    parameters.push_back(absl::StrCat(arg.name(), ": ", DTypeText(arg.type())));
  NodePrinter printer(function.node_def());
  std::vector<std::string> results;
  for (const auto& arg : function.signature().output_arg())
    results.push_back(printer.Edge(function.ret().at(arg.name())));
  return absl::StrCat("function ", function.signature().name(), "(",
                      absl::StrJoin(parameters, ", "), ")\n",
                      printer.Lines("  ", /*with_attrs=*/true), "return ",
                      absl::StrJoin(results, ", "), "\n");
}

}  // namespace

std::string PrintGraph(const proto::GraphDef& graph) {
  std::string text = NodePrinter(graph.node()).Lines("", /*with_attrs=*/true);
  for (const proto::FunctionDef& function : graph.library().function())
    text += FunctionText(function);
  return text;
}

std::string Listing(const proto::GraphDef& graph, std::string_view function) {
  const NodeDefs* nodes = &graph.node();
  for (const proto::FunctionDef& def : graph.library().function()) {
    if (def.signature().name() == function) nodes = &def.node_def();
  }
  return "\n" + NodePrinter(*nodes).Lines("", /*with_attrs=*/false);
}

}  // namespace hoist
