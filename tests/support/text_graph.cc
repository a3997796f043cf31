#include "hoist/tests/support/text_graph.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "hoist/graph/attr.h"
#include "hoist/graph/constant.h"
#include "hoist/graph/op_signature.h"

namespace hoist {

namespace {

std::vector<std::string> Split(const std::string& list) {
  return absl::StrSplit(list, absl::ByAnyChar(", "), absl::SkipEmpty());
}

std::string Inside(const std::string& bracketed) {
  return bracketed.substr(1, bracketed.size() - 2);
}

std::vector<std::string> Matches(const std::string& text,
                                 const std::regex& pattern, int group) {
  return {std::sregex_token_iterator(text.begin(), text.end(), pattern, group),
          {}};
}

proto::DataType DataType(const std::string& name) {
  proto::DataType dtype = proto::DT_INVALID;
  EXPECT_TRUE(
      proto::DataType_Parse("DT_" + absl::AsciiStrToUpper(name), &dtype))
      << name;
  return dtype;
}

// The fields of an AttrValue, or of its list.
std::string AttrText(const std::string& value) {
  std::string text;
  switch (value[0]) {
    case '{':
      return Inside(value);
    case '"':
      return "s: " + value;
    case '@':
      return absl::StrCat("func { name: '", value.substr(1), "' }");
    case '[':
      for (const std::string& size : Split(Inside(value)))
        absl::StrAppend(&text, "dim { size: ", size == "?" ? "-1" : size, " }");
      return absl::StrCat("shape { ", text, " }");
    case '(':
      for (const std::string& item :
           Matches(Inside(value), std::regex(R"(\[.*?\]|[^,]+)"), 0))
        absl::StrAppend(&text, AttrText(item), " ");
      return absl::StrCat("list { ", text, " }");
    default:
      return absl::ascii_isalpha(value[0])
                 ? "type: DT_" + absl::AsciiStrToUpper(value)
                 : "i: " + value;
  }
}

AttrValue TensorValue(const std::string& value) {
  if (value.find('.') != std::string::npos)
    return RealScalar(DType::kFloat, std::stod(value));
  const bool is_list = value[0] == '(';
  std::vector<int64_t> numbers;
  for (const std::string& number : Split(is_list ? Inside(value) : value))
    numbers.push_back(std::stoi(number));
  return IntegerTensor(
      DType::kInt32,
      is_list ? Shape::Vector(std::ssize(numbers)) : Shape::Scalar(), numbers);
}

void ParseAttrs(const std::string& text, proto::NodeDef& node) {
  const std::optional<OpSignature> op = TensorFlowOp(node.op());
  std::string all = op && op->FindAttr("T") != nullptr ? "T=float " : "";
  if (node.op() == "MapDefun")
    all += "Targuments=(float) output_types=(float) ";
  all += text;
  const std::regex pattern(R"((\w+)=(\{.*?\}|".*?"|\S+))");
  const std::vector<std::string> names = Matches(all, pattern, 1);
  const std::vector<std::string> values = Matches(all, pattern, 2);
  auto& attrs = *node.mutable_attr();
  for (int i = 0; i < names.size(); ++i) {
    if (names[i] == "value") {
      attrs["value"] = TensorValue(values[i]).message();
      attrs["dtype"].set_type(attrs["value"].tensor().dtype());
    } else {
      EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
          AttrText(values[i]), &attrs[names[i]]));
    }
  }
}

// In a function, an edge also names the output.
std::string Edge(const proto::FunctionDef* function, const std::string& input) {
  if (function == nullptr) return input;
  const std::vector<std::string> parts = absl::StrSplit(input, ':');
  const auto source =
      std::ranges::find(function->node_def(), parts[0], &proto::NodeDef::name);
  if (source == function->node_def().end() || parts.size() > 2) return input;
  const std::optional<OpSignature> op = TensorFlowOp(source->op());
  return absl::StrCat(parts[0], ":", op ? op->outputs[0].name : "out0", ":",
                      parts.size() == 2 ? parts[1] : "0");
}

std::string ConstantText(const proto::NodeDef& node) {
  const AttrValue value = AttrValue::Borrow(node.attr().at("value"));
  const TensorType type = TypeOfTensor(value);
  if (type.shape.rank() == 0 && SingleNumber(value))
    return absl::StrCat(*SingleNumber(value));
  return type.Ints() ? absl::StrCat("[", absl::StrJoin(*type.Ints(), ","), "]")
                     : "const";
}

}  // namespace

proto::GraphDef ParseGraph(std::string_view text) {
  proto::GraphDef graph;
  graph.mutable_versions()->set_producer(2000);
  proto::FunctionDef* function = nullptr;
  for (const std::string_view untrimmed :
       absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::string line(absl::StripAsciiWhitespace(untrimmed));
    std::smatch match;
    if (std::regex_match(line, match,
                         std::regex(R"(function (\w+)\((.*)\))"))) {
      function = graph.mutable_library()->add_function();
      function->mutable_signature()->set_name(match[1].str());
      const std::vector<std::string> words = Split(match[2]);
      for (int i = 0; i + 1 < words.size(); i += 2) {
        auto& parameter = *function->mutable_signature()->add_input_arg();
        parameter.set_name(words[i].substr(0, words[i].size() - 1));
        parameter.set_type(DataType(words[i + 1]));
      }
    } else if (function != nullptr && line.starts_with("return ")) {
      for (const std::string& result : Split(line.substr(7))) {
        const std::string name = absl::StrCat("out", function->ret_size());
        auto& output = *function->mutable_signature()->add_output_arg();
        output.set_name(name);
        output.set_type(proto::DT_FLOAT);
        (*function->mutable_ret())[name] = Edge(function, result);
      }
      function = nullptr;
    } else if (std::regex_match(line, match,
                                std::regex(R"((\S+) = (\w+)\((.*?)\)(.*))"))) {
      proto::NodeDef node;
      node.set_name(match[1].str());
      node.set_op(match[2].str());
      for (const std::string& input : Split(match[3]))
        node.add_input(Edge(function, input));
      ParseAttrs(match[4], node);
      *(function == nullptr ? graph.add_node() : function->add_node_def()) =
          std::move(node);
    } else {
      ADD_FAILURE() << "cannot parse: " << line;
    }
  }
  return graph;
}

proto::GraphDef MapOverRows(std::string_view body,
                            std::string_view result_shape) {
  return ParseGraph(absl::StrCat("x = Placeholder() dtype=float shape=[?,3]\n",
                                 "map = MapDefun(x) f=@body output_shapes=(",
                                 result_shape, ")\n",
                                 "function body(row: float)\n", body));
}

std::string Listing(const proto::GraphDef& graph, std::string_view function) {
  const auto* nodes = &graph.node();
  for (const proto::FunctionDef& def : graph.library().function()) {
    if (def.signature().name() == function) nodes = &def.node_def();
  }
  absl::flat_hash_map<std::string, std::string> constants;
  for (const proto::NodeDef& node : *nodes) {
    if (node.op() == "Const") constants[node.name()] = ConstantText(node);
  }
  const auto spell = [&](std::string* out, const std::string& input) {
    const auto constant = constants.find(input.substr(0, input.find(':')));
    out->append(constant == constants.end() ? input : constant->second);
  };
  std::string text = "\n";
  for (const proto::NodeDef& node : *nodes) {
    if (node.op() != "Const")
      absl::StrAppend(&text, node.name(), " = ", node.op(), "(",
                      absl::StrJoin(node.input(), ", ", spell), ")\n");
  }
  return text;
}

}  // namespace hoist
