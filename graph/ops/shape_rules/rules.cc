#include "hoist/graph/ops/shape_rules/rules.h"

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "hoist/graph/ops/traits.h"

namespace hoist {
namespace {

ShapeRules AllRules() {
  ShapeRules rules;
  AddPointwiseRules(rules);
  AddCompositeRules(rules);
  AddHandleRules(rules);
  AddLayoutRules(rules);
  AddMatMulRules(rules);
  AddReductionRules(rules);
  AddSlicingRules(rules);
  AddSourceRules(rules);
  AddImageRules(rules);
  AddLinalgRules(rules);
  AddNnRules(rules);
  AddPaddingRules(rules);
  AddRandomRules(rules);
  AddSegmentRules(rules);
  AddStringRules(rules);
  return rules;
}

}  // namespace

Dim ShapeContext::Element(int input, int64_t index) const {
  const auto& elements = Type(input).elements;
  return elements && index >= 0 && index < std::ssize(*elements)
             ? (*elements)[index]
             : Dim();
}

std::optional<Dims> ShapeContext::Elements(int input) const {
  if (Type(input).elements) return *Type(input).elements;
  const int64_t count = In(input).NumElements().value();
  if (count < 0 || count > kMaxKnownElements) return std::nullopt;
  return Dims(count);
}

Shape ShapeContext::ShapeFrom(int input) const {
  const std::optional<Dims> sizes = Elements(input);
  return sizes && In(input).rank() == 1 ? Shape(*sizes) : Shape();
}

void ShapeContext::Set(int output, Shape shape) {
  if (output < num_outputs()) node_.types[output].shape = std::move(shape);
}

void ShapeContext::SetAll(const Shape& shape) {
  for (TensorType& type : node_.types) type.shape = shape;
}

void ShapeContext::SetType(int output, TensorType type) {
  if (output >= num_outputs()) return;
  type.dtype = node_.types[output].dtype;
  node_.types[output] = std::move(type);
}

ShapeRule ShapeRules::Find(std::string_view op) const {
  const auto found = rules_.find(op);
  return found == rules_.end() ? nullptr : found->second;
}

void ApplyShapeRule(Node& node, int producer) {
  static const auto* const kRules = new ShapeRules(AllRules());
  ShapeRule rule = kRules->Find(node.op->name);
  if (rule == nullptr) rule = RuleOf(TraitsOf(node).layout);
  ShapeContext context(node, producer);
  if (rule != nullptr && node.num_outputs() > 0) rule(context);
}

Dims Subrange(const Dims& dims, int begin, std::optional<int> end) {
  const int size = static_cast<int>(dims.size());
  const auto place = [&](int position) {
    return std::clamp(position < 0 ? position + size : position, 0, size);
  };
  const int first = place(begin);
  return {dims.begin() + first,
          dims.begin() + std::max(first, place(end.value_or(size)))};
}

Dims Concatenate(std::initializer_list<Dims> parts) {
  Dims dims;
  for (const Dims& part : parts)
    dims.insert(dims.end(), part.begin(), part.end());
  return dims;
}

}  // namespace hoist
