#include "hoist/graph/ir/graph.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/ir/uses.h"

namespace hoist {
namespace {

template <typename T, typename Project>
std::vector<T> Map(absl::Span<const Value> values, Project project) {
  std::vector<T> result(values.size());
  std::ranges::transform(values, result.begin(), project);
  return result;
}

Node* Predecessor(const Node& node, int index) {
  return index < node.num_inputs()
             ? node.inputs[index].node()
             : node.control_inputs[index - node.num_inputs()];
}

bool IsBackEdgeSource(const Node& node) {
  return node.Is("NextIteration") || node.Is("RefNextIteration");
}

}  // namespace

const TensorType& Value::type() const {
  static const auto* const kUnknown = new TensorType;
  return node_ != nullptr && index_ < node_->num_outputs()
             ? node_->types[index_]
             : *kUnknown;
}

Value Value::output(int index) const {
  return node_ != nullptr && index < node_->num_outputs() ? node_->output(index)
                                                          : Value();
}

std::vector<Value> Value::outputs() const {
  std::vector<Value> all(node_ == nullptr ? 0 : node_->num_outputs());
  for (int i = 0; i < all.size(); ++i) all[i] = node_->output(i);
  return all;
}

const OpSignature& Node::ParameterOp() {
  static const auto* const kOp =
      new OpSignature{.name = "parameter", .is_known = true};
  return *kOp;
}

Node* Graph::Add(Node node) {
  node.id = size();
  storage_.push_back(std::make_unique<Node>(std::move(node)));
  return nodes_.emplace_back(storage_.back().get());
}

Value Graph::AddParameter(std::string parameter_name, TensorType type) {
  Node* node = Add({.name = std::move(parameter_name),
                    .op = &Node::ParameterOp(),
                    .types = {std::move(type)},
                    .generated = true});
  return parameters.emplace_back(node, 0);
}

absl::StatusOr<std::vector<Node*>> Graph::TopologicalOrder() const {
  enum class State : uint8_t { kNew, kOpen, kDone };
  struct Frame {
    Node* node;
    int next_edge;
  };
  std::vector<State> states(size(), State::kNew);
  std::vector<Node*> order;
  order.reserve(size());
  std::vector<Frame> stack;
  for (Node* root : nodes_) {
    if (states[root->id] == State::kNew) stack.push_back({root, 0});
    while (!stack.empty()) {
      auto& [node, next_edge] = stack.back();
      states[node->id] = State::kOpen;
      if (next_edge == node->inputs.size() + node->control_inputs.size()) {
        states[node->id] = State::kDone;
        order.push_back(node);
        stack.pop_back();
        continue;
      }
      Node* source = Predecessor(*node, next_edge++);
      if (states[source->id] == State::kDone || IsBackEdgeSource(*source))
        continue;
      if (states[source->id] == State::kOpen) {
        return absl::InvalidArgumentError(absl::StrCat(
            Describe(node->name),
            ": it is part of a cycle, through its input '", source->name, "'"));
      }
      stack.push_back({source, 0});
    }
  }
  return order;
}

std::vector<bool> Graph::Ancestors(std::vector<Node*> roots) const {
  std::vector<bool> reached(size());
  while (!roots.empty()) {
    const Node* node = roots.back();
    roots.pop_back();
    if (reached[node->id]) continue;
    reached[node->id] = true;
    node->ForEachPredecessor([&](Node* source) { roots.push_back(source); });
  }
  return reached;
}

bool Graph::Prune(std::vector<Node*> roots) {
  for (const Value parameter : parameters) roots.push_back(parameter.node());
  const std::vector<bool> live = Needed(*this, std::move(roots));
  if (std::erase_if(storage_,
                    [&](const auto& node) { return !live[node->id]; }) == 0)
    return false;
  nodes_.clear();
  for (const auto& node : storage_) {
    node->id = size();
    nodes_.push_back(node.get());
  }
  return true;
}

void Graph::Truncate(int size) {
  std::erase_if(control_outputs, [&](const ControlOutput& output) {
    return output.node->id >= size;
  });
  storage_.resize(size);
  nodes_.resize(size);
}

std::string Graph::Describe(std::string_view node_name) const {
  if (name.empty()) return absl::StrCat("node '", node_name, "'");
  return absl::StrCat("node '", node_name, "' in function '", name, "'");
}

std::vector<TensorType> TypesOf(absl::Span<const Value> values) {
  return Map<TensorType>(values, &Value::type);
}

std::vector<DType> DTypesOf(absl::Span<const Value> values) {
  return Map<DType>(values, &Value::dtype);
}

std::vector<Shape> ShapesOf(absl::Span<const Value> values) {
  return Map<Shape>(values, &Value::shape);
}

Value SkipIdentities(Value value) {
  while (value && value.node()->Is("Identity") &&
         value.node()->num_inputs() == 1 && !value.node()->is_named) {
    value = value.node()->inputs[0];
  }
  return value;
}

}  // namespace hoist
