#ifndef HOIST_GRAPH_IR_VALUE_H_
#define HOIST_GRAPH_IR_VALUE_H_

#include <utility>
#include <vector>

#include "hoist/graph/ir/tensor_type.h"

namespace hoist {

struct Node;

// One output of a node. A Builder that has failed returns null values, which
// are safe to use and of which nothing is known.
class Value {
 public:
  Value() = default;
  Value(Node* node, int index) : node_(node), index_(index) {}

  explicit operator bool() const { return node_ != nullptr; }

  const TensorType& type() const;
  DType dtype() const { return type().dtype; }
  const Shape& shape() const { return type().shape; }
  // -1 if unknown.
  int rank() const { return shape().rank(); }

  // Another output of the same node; null if it has no such output.
  Value output(int index) const;
  // All outputs of the same node.
  std::vector<Value> outputs() const;

  Node* node() const { return node_; }
  int index() const { return index_; }

  friend bool operator==(Value, Value) = default;

  template <typename H>
  friend H AbslHashValue(H state, Value value) {
    return H::combine(std::move(state), value.node_, value.index_);
  }

 private:
  Node* node_ = nullptr;
  int index_ = 0;
};

}  // namespace hoist

#endif  // HOIST_GRAPH_IR_VALUE_H_
