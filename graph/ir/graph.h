#ifndef HOIST_GRAPH_IR_GRAPH_H_
#define HOIST_GRAPH_IR_GRAPH_H_

#include <algorithm>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "hoist/graph/ir/attr.h"
#include "hoist/graph/ir/op_signature.h"
#include "hoist/graph/ir/value.h"

namespace hoist {

namespace proto {
class FunctionDef;
class NodeDef;
}  // namespace proto

struct Node {
  bool Is(std::string_view op_name) const { return op->name == op_name; }
  bool IsOneOf(std::initializer_list<std::string_view> op_names) const {
    return std::ranges::count(op_names, op->name) > 0;
  }
  // A function's parameters are nodes too, but are not exported as such.
  bool is_parameter() const { return op == &ParameterOp(); }
  static const OpSignature& ParameterOp();

  // The attr, or else its default, or else an empty or zero T.
  template <typename T>
  T Attr(std::string_view attr) const {
    const AttrValue* value = op->AttrOrDefault(attrs, attr);
    return value == nullptr ? T() : value->Get<T>();
  }

  Value output(int index) { return {this, index}; }
  int num_inputs() const { return static_cast<int>(inputs.size()); }
  int num_outputs() const { return static_cast<int>(types.size()); }

  // Calls `visit` with the source of each data and control edge.
  template <typename Visit>
  void ForEachPredecessor(Visit visit) const {
    for (const Value input : inputs) visit(input.node());
    for (Node* control : control_inputs) visit(control);
  }

  std::string name;
  const OpSignature* op = nullptr;
  absl::InlinedVector<Value, 2> inputs;
  std::vector<Node*> control_inputs;
  AttrMap attrs;
  std::string device;
  // Of the outputs. Import finds dtypes, and InferTypes() the rest.
  absl::InlinedVector<TensorType, 1> types;
  // Where the outputs cannot be counted, as for an unknown op in a function,
  // the ones in use are numbered as they are met; this is how each was spelled.
  std::vector<std::string> output_spellings;
  // Supplies the fields that Hoist does not read. May be null.
  const proto::NodeDef* origin = nullptr;
  // Whether Hoist put the node here. Nothing outside refers to such a node, so
  // it may be merged or removed, and its name is made unique on export.
  bool generated = false;
  // Whether something outside the graph names the node. A session may then feed
  // it, and in a function a custom gradient reads it.
  bool is_named = false;
  // The position in Graph::nodes(), for tables indexed by node.
  int id = 0;
};

// A node that has to run for a function to have finished.
struct ControlOutput {
  std::string name;
  Node* node;
};

// The top graph of a GraphDef, or the body of a function.
//
// Edges are stored at their consumer only. A rewrite changes a node in place,
// or sweeps once over the graph in order, so none needs to find consumers.
class Graph {
 public:
  Graph() = default;
  explicit Graph(std::string function_name) : name(std::move(function_name)) {}

  Node* Add(Node node);
  Value AddParameter(std::string parameter_name, TensorType type);

  // In order of creation. Adding a node invalidates the span, not the nodes.
  absl::Span<Node* const> nodes() const { return nodes_; }
  int size() const { return static_cast<int>(nodes_.size()); }

  // All nodes, each after its predecessors but for the back edges of version 1
  // loops, and otherwise in order of creation. Any other cycle is an error.
  absl::StatusOr<std::vector<Node*>> TopologicalOrder() const;

  // By id, whether a node is among `roots` or leads to one.
  std::vector<bool> Ancestors(std::vector<Node*> roots) const;

  // Removes what leads to no root, result or control output, parameters apart,
  // and renumbers the rest. Returns whether anything went.
  bool Prune(std::vector<Node*> roots = {});

  // For messages: "node 'x' in function 'f'".
  std::string Describe(std::string_view node_name) const;

  // Empty for the top graph.
  std::string name;
  std::vector<Value> parameters;
  std::vector<Value> results;
  std::vector<ControlOutput> control_outputs;
  AttrMap attrs;
  // The function that this was imported from, or null.
  const proto::FunctionDef* origin = nullptr;
  // Only graphs that a pass has marked are written back.
  bool modified = false;
  bool has_named_nodes = false;

 private:
  friend class Transaction;

  // Removes the nodes that were added since size() was `size`.
  void Truncate(int size);

  std::vector<std::unique_ptr<Node>> storage_;
  std::vector<Node*> nodes_;
};

std::vector<TensorType> TypesOf(absl::Span<const Value> values);
std::vector<DType> DTypesOf(absl::Span<const Value> values);
std::vector<Shape> ShapesOf(absl::Span<const Value> values);

// `value`, or what it is certain to be a plain copy of.
Value SkipIdentities(Value value);

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_GRAPH_H_
