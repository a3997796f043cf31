// The shape rules that traits cannot express, one file for each family.
//
// A rule sets what holds whenever the op succeeds. It must cope with any ranks
// and attr values, and sets nothing where they make no sense.

#ifndef HOIST_GRAPH_OPS_SHAPE_RULES_RULES_H_
#define HOIST_GRAPH_OPS_SHAPE_RULES_RULES_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/traits.h"

namespace hoist {

// The node that a rule is applied to. It has the inputs that its op declares.
class ShapeContext {
 public:
  ShapeContext(Node& node, int producer) : node_(node), producer_(producer) {}

  const Node& node() const { return node_; }
  int producer() const { return producer_; }
  int num_inputs() const { return node_.num_inputs(); }
  int num_outputs() const { return node_.num_outputs(); }
  template <typename T>
  T Attr(std::string_view name) const {
    return node_.Attr<T>(name);
  }

  // Of an input; nothing is known of one that does not exist.
  const TensorType& Type(int input) const {
    return (input >= 0 && input < num_inputs() ? node_.inputs[input] : Value())
        .type();
  }
  const Shape& In(int input) const { return Type(input).shape; }
  std::optional<int64_t> Int(int input) const { return Type(input).Int(); }
  std::optional<std::vector<int64_t>> Ints(int input) const {
    return Type(input).Ints();
  }
  // An element of an integer input, in row-major order.
  Dim Element(int input, int64_t index = 0) const;
  // All of them, if it is known how many there are, and they are few.
  std::optional<Dims> Elements(int input) const;
  // The shape that an integer vector input spells.
  Shape ShapeFrom(int input) const;

  void Set(Shape shape) { Set(0, std::move(shape)); }
  void Set(Dims dims) { Set(0, Shape(std::move(dims))); }
  void Set(int output, Shape shape);
  void SetAll(const Shape& shape);
  // Of output 0, after its shape.
  void SetElements(Dims elements) {
    hoist::SetElements(node_.types[0], std::move(elements));
  }
  // Everything but the dtype.
  void SetType(int output, TensorType type);

 private:
  Node& node_;
  int producer_;
};

using ShapeRule = void (*)(ShapeContext&);

class ShapeRules {
 public:
  void Add(std::string_view op, ShapeRule rule) { rules_[op] = rule; }
  void Add(std::initializer_list<std::string_view> ops, ShapeRule rule) {
    for (const std::string_view op : ops) Add(op, rule);
  }
  ShapeRule Find(std::string_view op) const;

 private:
  absl::flat_hash_map<std::string_view, ShapeRule> rules_;
};

void ApplyShapeRule(Node& node, int producer);

// The rule for ops that have none of their own; null if there is none.
ShapeRule RuleOf(Layout layout);
void Broadcasting(ShapeContext& c);
void SameShape(ShapeContext& c);
void LikeFirstInput(ShapeContext& c);
void Reduce(ShapeContext& c);
void FromShapeInput(ShapeContext& c);
void ScalarOutputs(ShapeContext& c);

// `dims` from `begin` up to `end`; negative positions count from the end.
Dims Subrange(const Dims& dims, int begin,
              std::optional<int> end = std::nullopt);
Dims Concatenate(std::initializer_list<Dims> parts);

void AddCompositeRules(ShapeRules& rules);
void AddHandleRules(ShapeRules& rules);
void AddLayoutRules(ShapeRules& rules);
void AddMatMulRules(ShapeRules& rules);
void AddPointwiseRules(ShapeRules& rules);
void AddReductionRules(ShapeRules& rules);
void AddSlicingRules(ShapeRules& rules);
void AddSourceRules(ShapeRules& rules);
void AddStringRules(ShapeRules& rules);
void AddSegmentRules(ShapeRules& rules);
void AddRandomRules(ShapeRules& rules);
void AddPaddingRules(ShapeRules& rules);
void AddNnRules(ShapeRules& rules);
void AddLinalgRules(ShapeRules& rules);
void AddImageRules(ShapeRules& rules);

}  // namespace hoist

#endif  // HOIST_GRAPH_OPS_SHAPE_RULES_RULES_H_
