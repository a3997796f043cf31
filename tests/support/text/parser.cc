#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "google/protobuf/text_format.h"
#include "gtest/gtest.h"
#include "hoist/graph/ir/attr_proto.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/ops/tensorflow_ops.h"
#include "hoist/tests/support/text/text_graph.h"

namespace hoist {
namespace {

// Splits at commas and spaces, but not inside brackets or quotes.
std::vector<std::string> Words(std::string_view text) {
  std::vector<std::string> words = {""};
  int depth = 0;
  bool quoted = false;
  for (const char c : text) {
    quoted ^= c == '"';
    if (!quoted)
      depth += (c == '(' || c == '[' || c == '{') -
               (c == ')' || c == ']' || c == '}');
    if (depth == 0 && !quoted && (c == ' ' || c == ',')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

std::string Inside(const std::string& bracketed) {
  return bracketed.substr(1, bracketed.size() - 2);
}

// "f(a, b)" as "f" and its arguments.
std::pair<std::string, std::vector<std::string>> SplitCall(
    const std::string& call) {
  const size_t open = call.find('(');
  return {call.substr(0, open), Words(Inside(call.substr(open)))};
}

// The fields of an AttrValue, or of its list.
std::string AttrFields(const std::string& value) {
  std::string text;
  switch (value[0]) {
    case '{':
      return Inside(value);
    case '"':
      return "s: " + value;
    case '@':
      return absl::StrCat("func { name: '", value.substr(1), "' }");
    case '*':
      return "shape { unknown_rank: true }";
    case '[':
      for (const std::string& size : Words(Inside(value)))
        absl::StrAppend(&text, "dim { size: ", size == "?" ? "-1" : size, " }");
      return absl::StrCat("shape { ", text, " }");
    case '(':
      for (const std::string& item : Words(Inside(value)))
        absl::StrAppend(&text, AttrFields(item), " ");
      return absl::StrCat("list { ", text, " }");
    default:
      if (value == "true" || value == "false") return "b: " + value;
      return absl::ascii_isalpha(value[0])
                 ? "type: DT_" + absl::AsciiStrToUpper(value)
                 : "i: " + value;
  }
}

AttrValue ParseAttr(const std::string& value) {
  proto::AttrValue message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(AttrFields(value),
                                                            &message))
      << value;
  return AttrValue(message);
}

AttrValue ParseTensor(const std::string& value, DType integers) {
  if (value.find('.') != std::string::npos)
    return RealScalar(DType::kFloat, std::stod(value));
  const bool is_list = value[0] == '(' || value[0] == '[';
  std::vector<int64_t> numbers;
  for (const std::string& number : Words(is_list ? Inside(value) : value))
    numbers.push_back(std::stoi(number));
  return IntegerTensor(
      integers, is_list ? Shape::Vector(std::ssize(numbers)) : Shape::Scalar(),
      numbers);
}

// The first list whose length is not given takes all inputs that are left over.
void InferAttrs(const OpSignature& op, absl::Span<const DType> inputs,
                AttrMap& attrs) {
  int spare = static_cast<int>(inputs.size());
  for (const ArgSignature& arg : op.inputs) spare -= op.Count(arg, attrs);
  const auto set = [&](const std::string& name, const AttrValue& value) {
    if (!name.empty() && attrs.Find(name) == nullptr) attrs.Set(name, value);
  };
  for (const ArgSignature& arg : op.inputs) {
    const bool is_open =
        arg.is_list() &&
        op.AttrOrDefault(attrs, arg.number_attr + arg.type_list_attr) ==
            nullptr;
    const auto own =
        inputs.subspan(0, is_open ? std::max(std::exchange(spare, 0), 0)
                                  : op.Count(arg, attrs));
    inputs.remove_prefix(own.size());
    if (is_open) set(arg.number_attr, std::ssize(own));
    if (is_open) set(arg.type_list_attr, std::vector(own.begin(), own.end()));
    if (!own.empty()) set(arg.type_attr, own[0]);
  }
  if (op.name == "MapDefun") set("output_types", std::vector{DType::kFloat});
}

// The top graph, or one function.
class Scope {
 public:
  Scope(google::protobuf::RepeatedPtrField<proto::NodeDef>& nodes,
        bool is_function)
      : nodes_(nodes), is_function_(is_function) {}

  struct Tensor {
    std::string edge;
    DType dtype;
  };

  void Declare(const std::string& name, DType dtype) {
    outputs_[name] = {{name, dtype}};
  }

  // What is not known is left as it is written.
  Tensor Find(const std::string& input) const {
    const std::vector<std::string> parts = absl::StrSplit(input, ':');
    const auto found = outputs_.find(parts[0]);
    if (found == outputs_.end() || parts.size() > 2)
      return {input, DType::kFloat};
    const int index = parts.size() == 2 ? std::stoi(parts[1]) : 0;
    return index < found->second.size() ? found->second[index]
                                        : Tensor{input, DType::kFloat};
  }

  void AddNode(const std::string& name, const std::string& op,
               const std::vector<std::string>& inputs, AttrMap attrs) {
    proto::NodeDef node;
    node.set_name(name);
    node.set_op(op);
    std::vector<DType> dtypes;
    for (std::string input : inputs) {
      if (absl::ascii_isdigit(input[0]) || input[0] == '-' || input[0] == '[') {
        const AttrValue tensor = ParseTensor(input, DType::kInt32);
        input = absl::StrCat(name, "/", node.input_size());
        AddNode(input, "Const", {}, {{"value", tensor}});
      }
      node.add_input(Find(input).edge);
      if (input[0] != '^') dtypes.push_back(Find(input).dtype);
    }
    if (const AttrValue* value = attrs.Find("value"))
      attrs.Set("dtype", TypeOfTensor(*value).dtype);
    node.set_device(attrs.Get<std::string>("device"));
    attrs.Erase("device");
    // Any other op is taken for a function with one result.
    const OpSignature signature = TensorFlowOp(op).value_or(
        OpSignature{.outputs = {{"out0", DType::kFloat}}});
    InferAttrs(signature, dtypes, attrs);
    AttrsToProto(attrs, *node.mutable_attr());
    *nodes_.Add() = node;
    DeclareOutputs(name, signature, attrs);
  }

 private:
  void DeclareOutputs(const std::string& name, const OpSignature& op,
                      const AttrMap& attrs) {
    std::vector<Tensor>& outputs = outputs_[name] = {};
    for (const ArgSignature& arg : op.outputs) {
      std::vector<DType> dtypes;
      if (!op.AppendTypes(arg, attrs, dtypes).ok()) return;
      for (int i = 0; i < dtypes.size(); ++i) {
        outputs.push_back(
            {is_function_      ? absl::StrCat(name, ":", arg.name, ":", i)
             : outputs.empty() ? name
                               : absl::StrCat(name, ":", outputs.size()),
             dtypes[i]});
      }
    }
  }

  google::protobuf::RepeatedPtrField<proto::NodeDef>& nodes_;
  bool is_function_;
  std::map<std::string, std::vector<Tensor>> outputs_;
};

void ParseNode(const std::vector<std::string>& words, Scope& scope) {
  AttrMap attrs;
  for (const std::string& word : absl::MakeSpan(words).subspan(3)) {
    const std::pair<std::string, std::string> attr =
        absl::StrSplit(word, absl::MaxSplits('=', 1));
    const DType integers = attrs.Find("dtype") != nullptr
                               ? attrs.Get<DType>("dtype")
                               : DType::kInt32;
    attrs.Set(attr.first, attr.first == "value"
                              ? ParseTensor(attr.second, integers)
                              : ParseAttr(attr.second));
  }
  const auto [op, inputs] = SplitCall(words[2]);
  scope.AddNode(words[0], op, inputs, attrs);
}

void ParseSignature(const std::string& text, proto::OpDef& signature,
                    Scope& scope) {
  const auto [name, words] = SplitCall(text);
  signature.set_name(name);
  for (int i = 0; i + 1 < words.size(); i += 2) {
    auto& parameter = *signature.add_input_arg();
    parameter.set_name(absl::StripSuffix(words[i], ":"));
    parameter.set_type(ParseAttr(words[i + 1]).message().type());
    scope.Declare(std::string(parameter.name()),
                  static_cast<DType>(parameter.type()));
  }
}

void AddResult(const Scope::Tensor& result, proto::FunctionDef& function) {
  const std::string name = absl::StrCat("out", function.ret_size());
  auto& output = *function.mutable_signature()->add_output_arg();
  output.set_name(name);
  output.set_type(static_cast<proto::DataType>(result.dtype));
  (*function.mutable_ret())[name] = result.edge;
}

}  // namespace

proto::GraphDef ParseGraph(std::string_view text) {
  proto::GraphDef graph;
  graph.mutable_versions()->set_producer(2000);
  Scope top(*graph.mutable_node(), /*is_function=*/false);
  proto::FunctionDef* function = nullptr;
  std::optional<Scope> body;
  for (const std::string_view line :
       absl::StrSplit(text, '\n', absl::SkipWhitespace())) {
    const std::vector<std::string> words = Words(line);
    if (words.size() == 2 && words[0] == "function") {
      function = graph.mutable_library()->add_function();
      body.emplace(*function->mutable_node_def(), /*is_function=*/true);
      ParseSignature(words[1], *function->mutable_signature(), *body);
    } else if (body && words[0] == "return") {
      for (int i = 1; i < words.size(); ++i)
        AddResult(body->Find(words[i]), *function);
      body.reset();
    } else if (words.size() >= 3 && words[1] == "=") {
      ParseNode(words, body ? *body : top);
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

}  // namespace hoist
