// Products of a one-hot and a table that all rows share.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "hoist/graph/analysis/safety.h"
#include "hoist/graph/ops/einsum.h"
#include "hoist/graph/rewrite/gathers.h"
#include "hoist/graph/rewrite/reductions.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/vectorization/algebra/identities.h"

namespace hoist {
namespace {

// The indices of `x`, if it is a one-hot along `axis` that only axes of size 1
// follow; or null.
Value HotIndices(Builder& b, Value x, int axis) {
  const Dims& dims = x.shape().dims();
  if (axis < 0 || axis >= x.rank() ||
      Shape(Dims(dims.begin() + axis + 1, dims.end())).NumElements() != 1)
    return {};
  const Shape leading(Dims(dims.begin(), dims.begin() + axis));
  Value source = SkipIdentities(x);
  while (IsReshape(*source.node()))
    source = SkipIdentities(BeforeReshape(source));
  const Node& hot = *source.node();
  const bool is_plain =
      hot.Is("OneHot") &&
      source.shape().Axis(hot.Attr<int64_t>("axis")) == source.rank() - 1 &&
      source.shape().dim(-1).SameAs(dims[axis]) &&
      ConstantNumber(hot.inputs[2]) == 1 && ConstantNumber(hot.inputs[3]) == 0;
  return is_plain ? ReshapeTo(b, hot.inputs[0], leading) : Value();
}

// For each index, the sum over axis 0 of `table` times its one-hot. Null
// if the indices are.
Value LookUp(Builder& b, const RowFacts& facts, Value indices, Value table) {
  if (!indices || IsComplex(table.dtype()) ||
      !b.module().costs().PreparesTable(table.type(), facts.rows()))
    return {};
  indices = b.Cast(indices, DType::kInt64);
  const Value length = b.Cast(b.DimOf(table, 0), DType::kInt64);
  const Value place =
      b.Op("Minimum", {b.Op("Maximum", {indices, 0}), b.Sub(length, 1)});
  Value exists = b.Op("Equal", {place, indices});
  for (int axis = 1; axis < table.rank(); ++axis)
    exists = b.ExpandDims(exists, -1);
  const auto own = [&](Value x) {
    return b.Select(exists, GatherDensely(b, x, place), 0);
  };
  if (!IsFloating(table.dtype())) return own(table);
  // Zero times any other item is NaN, unless that is finite.
  const Value spoils =
      b.Cast(b.Op("LogicalNot", {b.Op("IsFinite", {table})}), DType::kInt32);
  const Value is_spoilt =
      b.Op("Greater", {b.Op("Sum", {spoils, 0}), own(spoils)});
  const Value nan =
      b.Constant(std::numeric_limits<double>::quiet_NaN(), table.dtype());
  return b.Add(own(table), b.Select(is_spoilt, nan, 0));
}

Value OfSum(Builder& b, const RowFacts& facts, const Node& sum) {
  const Node* product = facts.Dispensable(sum.inputs[0]);
  const auto axes = ReducedAxes(sum);
  if (product == nullptr || !product->Is("Mul") || !axes || axes->size() != 1 ||
      sum.Attr<bool>("keep_dims"))
    return {};
  const int side = facts.Varies(product->inputs[0]) ? 0 : 1;
  const Value hot = product->inputs[side];
  const Value table = product->inputs[1 - side];
  const int axis = static_cast<int>(axes->front());
  if (facts.Varies(table) || hot.rank() != axis + table.rank() ||
      !hot.shape().dim(axis).SameAs(table.shape().dim(0)))
    return {};
  return LookUp(b, facts, HotIndices(b, hot, axis), table);
}

// The one-hot may be on either side; the other is the transposed product.
Value OfMatMul(Builder& b, const RowFacts& facts, const Node& product) {
  const bool is_left = facts.Varies(product.inputs[0]);
  const Value hot = product.inputs[is_left ? 0 : 1];
  const Value table = product.inputs[is_left ? 1 : 0];
  const auto is_turned = [&](bool left) {
    return product.Attr<bool>(left ? "transpose_a" : "transpose_b") == is_left;
  };
  if (facts.Varies(table) || hot.rank() != 2 || table.rank() != 2) return {};
  Value indices = HotIndices(b, hot, is_turned(is_left) ? 0 : 1);
  if (!indices) return {};
  if (is_turned(is_left)) indices = b.ExpandDims(indices, 0);
  const Value items =
      LookUp(b, facts, indices,
             is_turned(!is_left) ? b.Transpose(table, {1, 0}) : table);
  return !items || is_left ? items : b.Transpose(items, {1, 0});
}

// As in "ab,bc->ac", with any number of letters for a and c.
Value OfEinsum(Builder& b, const RowFacts& facts, const Node& product) {
  const std::optional<Equation> equation = Equation::Of(product);
  if (product.num_inputs() != 2 || !equation) return {};
  const std::vector<std::string>& parts = equation->inputs;
  if (parts[0].empty() || parts[1].empty() || facts.Varies(product.inputs[1]))
    return {};
  const std::string kept =
      parts[0].substr(0, parts[0].size() - 1) + parts[1].substr(1);
  std::string letters = kept + parts[0].back();
  std::ranges::sort(letters);
  const Value hot = product.inputs[0];
  const Value table = product.inputs[1];
  if (!parts[1].starts_with(parts[0].back()) || equation->result != kept ||
      std::ranges::adjacent_find(letters) != letters.end() ||
      !hot.shape().dim(-1).SameAs(table.shape().dim(0)))
    return {};
  return LookUp(b, facts, HotIndices(b, hot, hot.rank() - 1), table);
}

}  // namespace

Value LookUpOneHot(Builder& b, const RowFacts& facts, const Node& node) {
  if (node.Is("Sum")) return OfSum(b, facts, node);
  if (node.Is("MatMul")) return OfMatMul(b, facts, node);
  return node.Is("Einsum") ? OfEinsum(b, facts, node) : Value();
}

}  // namespace hoist
