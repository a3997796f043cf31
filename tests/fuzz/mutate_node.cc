#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_split.h"
#include "hoist/graph/ir/constant.h"
#include "hoist/graph/module/module.h"
#include "hoist/optimizer/pipeline/catalog.h"
#include "hoist/tests/fuzz/mutator.h"

namespace hoist {
namespace {

const std::vector<std::string>& OpsWithConverters() {
  static const auto* const kOps = [] {
    auto* ops = new std::vector<std::string>;
    for (const std::string_view line :
         absl::StrSplit(ListOps(), '\n', absl::SkipEmpty()))
      ops->emplace_back(line.substr(0, line.find('\t')));
    return ops;
  }();
  return *kOps;
}

// Changes one node of a graph, using only values that come before it.
class NodeMutator {
 public:
  NodeMutator(Dice& dice, Module& module, Graph& graph,
              std::vector<Node*> order)
      : dice_(dice),
        module_(module),
        graph_(graph),
        earlier_(std::move(order)) {
    const int position = dice_.Below(std::ssize(earlier_));
    node_ = earlier_[position];
    earlier_.resize(position);
  }

  void Mutate() {
    if (node_->inputs.empty() || dice_.OneIn(4)) return ChangeAttr();
    if (dice_.OneIn(12) && !earlier_.empty())
      return node_->control_inputs.push_back(dice_.Pick(earlier_));
    Value& input = node_->inputs[dice_.Below(node_->num_inputs())];
    input = dice_.OneIn(2) ? ValueOf(input.dtype()) : InsertAfter(input);
  }

 private:
  std::vector<int64_t> Integers(int count) {
    std::vector<int64_t> integers(count);
    std::ranges::generate(integers, [&] { return dice_.Integer(); });
    return integers;
  }

  Shape AnyShape() {
    const std::vector<int64_t> sizes = Integers(dice_.Below(6));
    return dice_.OneIn(8) ? Shape() : Shape(Dims(sizes.begin(), sizes.end()));
  }

  std::optional<AttrValue> AnyAttr(const AttrSignature& attr) {
    constexpr std::array kWords = {"SAME",      "VALID",      "EXPLICIT",
                                   "NHWC",      "NCHW",       "REFLECT",
                                   "ab,bc->ac", "...a->a...", ""};
    if (attr.kind == "int") return dice_.Integer();
    if (attr.kind == "bool") return dice_.OneIn(2);
    if (attr.kind == "float") return static_cast<float>(dice_.Integer());
    if (attr.kind == "string") return dice_.Pick(kWords);
    if (attr.kind == "shape") return AnyShape();
    if (attr.kind == "list(int)") return Integers(dice_.Below(9));
    if (attr.kind == "list(shape)")
      return std::vector(dice_.Below(3), AnyShape());
    return std::nullopt;
  }

  void ChangeAttr() {
    if (node_->op->attrs.empty()) return;
    const AttrSignature attr = dice_.Pick(node_->op->attrs);
    if (const auto value = AnyAttr(attr)) node_->attrs.Set(attr.name, *value);
  }

  Node& Add(std::string_view op, AttrMap attrs) {
    return *graph_.Add({.name = "mutant",
                        .op = &module_.Op(op),
                        .attrs = std::move(attrs),
                        .generated = true});
  }

  // An earlier value, or a new constant.
  Value ValueOf(DType dtype) {
    std::vector<Value> values;
    for (Node* node : earlier_) {
      for (int i = 0; i < node->num_outputs(); ++i) {
        if (node->types[i].dtype == dtype) values.push_back(node->output(i));
      }
    }
    if (!values.empty() && !dice_.OneIn(3)) return dice_.Pick(values);
    Dims dims(dice_.Pick(std::array{0, 0, 1, 1, 1, 2, 2, 4}));
    std::ranges::generate(dims, [&] { return dice_.Below(5); });
    const Shape shape(dims);
    const std::vector<int64_t> elements =
        Integers(static_cast<int>(shape.NumElements().value()));
    Node& constant = Add(
        "Const",
        {{"dtype", dtype}, {"value", IntegerTensor(dtype, shape, elements)}});
    constant.types = {{dtype}};
    return constant.output(0);
  }

  AttrMap AttrsFor(const OpSignature& op, DType dtype) {
    AttrMap attrs;
    for (const AttrSignature& attr : op.attrs) {
      const std::vector<DType>& allowed = attr.allowed_types;
      if (attr.kind == "type") {
        const bool fits =
            allowed.empty() || std::ranges::count(allowed, dtype) > 0;
        attrs.Set(attr.name, fits ? dtype : dice_.Pick(allowed));
      } else if (attr.kind == "list(type)") {
        attrs.Set(attr.name, std::vector(dice_.Below(3), dtype));
      } else if (attr.default_value && dice_.OneIn(2)) {
        continue;
      } else if (const auto value = AnyAttr(attr)) {
        attrs.Set(attr.name, *value);
      }
    }
    for (const auto* args : {&op.inputs, &op.outputs}) {
      for (const ArgSignature& arg : *args) {
        if (!arg.number_attr.empty())
          attrs.Set(arg.number_attr, dice_.Below(4));
      }
    }
    return attrs;
  }

  // A value of the same dtype, from a new node that may use `value`.
  Value InsertAfter(Value value) {
    const OpSignature& op = module_.Op(dice_.Pick(OpsWithConverters()));
    const AttrMap attrs = AttrsFor(op, value.dtype());
    const auto inputs = op.Types(op.inputs, attrs);
    const auto outputs = op.Types(op.outputs, attrs);
    if (!inputs.ok() || !outputs.ok() || outputs->empty()) return value;
    Node& node = Add(op.name, attrs);
    for (const DType dtype : *inputs) {
      node.inputs.push_back(
          dtype == value.dtype() && !dice_.OneIn(3) ? value : ValueOf(dtype));
    }
    for (const DType dtype : *outputs) node.types.push_back({dtype});
    const Value result = node.output(dice_.Below(node.num_outputs()));
    if (result.dtype() == value.dtype()) return result;
    Node& cast =
        Add("Cast", {{"SrcT", result.dtype()}, {"DstT", value.dtype()}});
    cast.inputs = {result};
    cast.types = {{value.dtype()}};
    return cast.output(0);
  }

  Dice& dice_;
  Module& module_;
  Graph& graph_;
  std::vector<Node*> earlier_;
  Node* node_;
};

}  // namespace

bool MutateNode(Dice& dice, proto::GraphDef& graph) {
  const std::unique_ptr<Module> module =
      Module::Import(graph).value_or(nullptr);
  if (module == nullptr) return false;
  Graph* target = &module->top();
  if (!graph.library().function().empty() && !dice.OneIn(6)) {
    const int index = dice.Below(graph.library().function_size());
    target = module->FindFunction(
        graph.library().function(index).signature().name());
  }
  if (target == nullptr || target->size() == 0) return false;
  NodeMutator(dice, *module, *target, *target->TopologicalOrder()).Mutate();
  target->modified = true;
  std::move(*module).WriteBack(graph);
  return true;
}

}  // namespace hoist
