// No lowering leads back to the op and dtype that it started from.

#include "hoist/graph/rewrite/lowerings.h"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "hoist/graph/module/module.h"
#include "hoist/graph/rewrite/contractions.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/transaction.h"

namespace hoist {
namespace {

Value LowerSelect(Builder& b, const Node& node) {
  Value condition = node.inputs[0];
  const int rank = node.inputs[1].rank();
  if (condition.rank() < 0 || rank < 0) return {};
  while (condition.rank() > 0 && condition.rank() < rank)
    condition = b.ExpandDims(condition, -1);
  return b.Select(condition, node.inputs[1], node.inputs[2]);
}

// 1/0 is infinite just where the condition does not hold.
Value SelectByInfinity(Builder& b, const Node& node) {
  const DType dtype = node.types[0].dtype;
  if (!IsFloating(dtype) || dtype == DType::kHalf ||
      node.inputs[0].node()->Is("IsInf"))
    return {};
  const Value inverse =
      b.Op("Reciprocal", {b.Cast(node.inputs[0], DType::kFloat)});
  return b.Select(b.Op("IsInf", {inverse}), node.inputs[2], node.inputs[1]);
}

Value LowerInvert(Builder& b, const Node& node) {
  const Value x = node.inputs[0];
  return x.dtype() == DType::kInt32 || x.dtype() == DType::kInt64 ? b.Sub(-1, x)
                                                                  : Value();
}

Value NegateComparison(Builder& b, const Node& node) {
  if (!IsInteger(node.inputs[0].dtype())) return {};
  return b.Op("LogicalNot",
              {b.Op(node.Is("Less") ? "GreaterEqual" : "LessEqual",
                    {node.inputs[0], node.inputs[1]})});
}

// Div rounds integers towards zero.
Value LowerFloorDivision(Builder& b, const Node& node) {
  const Value x = node.inputs[0];
  const Value y = node.inputs[1];
  if (x.dtype() != DType::kInt32 && x.dtype() != DType::kInt64) return {};
  const Value quotient = b.Op("Div", {x, y});
  const Value rest = b.Sub(x, b.Mul(quotient, y));
  const Value is_over = b.Cast(
      b.Op("Less",
           {y.type().Int() > 0 ? rest : b.Mul(rest, b.Op("Sign", {y})), 0}),
      x.dtype());
  return node.Is("FloorDiv") ? b.Sub(quotient, is_over)
                             : b.Add(rest, b.Mul(is_over, y));
}

// They give only elements of their inputs, or compare those.
constexpr std::string_view kOpsThatMove[] = {
    "BroadcastTo", "ConcatV2",     "Equal",        "Fill",      "GatherNd",
    "GatherV2",    "Greater",      "GreaterEqual", "Less",      "LessEqual",
    "Maximum",     "Minimum",      "MirrorPad",    "NotEqual",  "OneHot",
    "Pack",        "Pad",          "PadV2",        "ReverseV2", "SelectV2",
    "Slice",       "StridedSlice", "Tile",         "Transpose"};

DType Wider(DType dtype) {
  switch (dtype) {
    case DType::kBool:
    case DType::kInt8:
    case DType::kUint8:
    case DType::kInt16:
    case DType::kUint16:
      return DType::kInt32;
    case DType::kInt32:
    case DType::kUint32:
      return DType::kInt64;
    case DType::kHalf:
    case DType::kBfloat16:
      return DType::kFloat;
    default:
      return DType::kUnknown;
  }
}

Value InWiderType(Builder& b, const Node& node) {
  const std::string_view attr =
      node.op->FindAttr("T") != nullptr ? "T" : "Tparams";
  const DType wider = Wider(node.Attr<DType>(attr));
  if (wider == DType::kUnknown ||
      std::ranges::count(kOpsThatMove, node.op->name) == 0)
    return {};
  Operands inputs;
  for (const ArgSignature& arg : node.op->inputs) {
    for (int i = 0; i < node.op->Count(arg, node.attrs); ++i) {
      const Value input = node.inputs[inputs.size()];
      inputs.emplace_back(arg.type_attr == attr ? b.Cast(input, wider) : input);
    }
  }
  return b.Cast(b.Op(node.op->name, inputs, node.attrs), node.types[0].dtype);
}

constexpr Pattern kLowerings[] = {
    {"Einsum", SpellOutEinsum},       {"FloorDiv", LowerFloorDivision},
    {"FloorMod", LowerFloorDivision}, {"Greater", NegateComparison},
    {"Invert", LowerInvert},          {"Less", NegateComparison},
    {"Select", LowerSelect},          {"SelectV2", SelectByInfinity},
    {Pattern::kAnyOp, InWiderType},
};

}  // namespace

Value Lower(const Builder& b, const Node& node) {
  // No form helps where TensorFlow itself has no kernel.
  if (!Target::Stock().CheckLegal(node).ok()) return {};
  for (const Pattern& lowering : kLowerings) {
    if (lowering.op != Pattern::kAnyOp && !node.Is(lowering.op)) continue;
    Transaction attempt(b.graph());
    Builder own(b.module(), b.graph(), b.scope());
    const Value value = lowering.rewrite(own, node);
    if (!value || !own.status().ok() || !attempt.Added(value.node())) continue;
    value.node()->types[value.index()] = node.types[0];
    attempt.Commit();
    return value;
  }
  return {};
}

}  // namespace hoist
