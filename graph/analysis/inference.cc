#include "hoist/graph/analysis/inference.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/validate.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/shape_rules/rules.h"

namespace hoist {
namespace {

// Calls with ever new constants could otherwise take exponential time.
constexpr size_t kMaxSpecializations = 32;

// Merges in the shapes that TensorFlow recorded in `attr`.
void ApplyHints(const Node& node, std::string_view attr,
                absl::Span<TensorType> types) {
  const AttrValue* hints = node.attrs.Find(attr);
  if (hints == nullptr || !node.output_spellings.empty()) return;
  const auto shapes = hints->Get<std::vector<Shape>>();
  for (int i = 0; i < shapes.size() && i < types.size(); ++i) {
    types[i].shape = Merge(types[i].shape, shapes[i]);
  }
}

std::vector<TensorType> InferBranches(Module& module, const Node& node) {
  const std::vector<TensorType> arguments =
      TypesOf(absl::MakeConstSpan(node.inputs).subspan(1));
  std::vector<TensorType> joined;
  for (const FunctionRef& branch : CalleesOf(node)) {
    const std::vector<TensorType> results =
        InferCall(module, branch, arguments);
    if (results.size() != node.num_outputs()) return {};
    if (joined.empty()) joined = results;
    for (int i = 0; i < results.size(); ++i)
      joined[i] = Join(joined[i], results[i]);
  }
  return joined;
}

std::vector<TensorType> InferMapDefun(Module& module, const Node& node) {
  const auto sliced = node.Attr<std::vector<DType>>("Targuments").size();
  std::vector<TensorType> arguments = TypesOf(node.inputs);
  Dim rows;
  for (int i = 0; i < sliced; ++i) {
    rows = Merge(rows, arguments[i].shape.dim(0));
    arguments[i] = {arguments[i].dtype, arguments[i].shape.Row()};
  }
  std::vector<TensorType> results =
      InferCall(module, node.Attr<FunctionRef>("f"), arguments);
  results.resize(node.num_outputs());
  const auto declared = node.Attr<std::vector<Shape>>("output_shapes");
  for (int i = 0; i < results.size(); ++i) {
    // An empty batch has the declared shape, whatever the body would give.
    const Shape shape =
        Merge(i < declared.size() ? declared[i] : Shape(), results[i].shape);
    results[i] = {node.types[i].dtype, shape.Batched(rows)};
  }
  return results;
}

std::vector<TensorType> InferFunctional(Module& module, const Node& node,
                                        NodeKind kind) {
  switch (kind) {
    case NodeKind::kWhile:
      return InferCarries(module, node);
    case NodeKind::kMapDefun:
      return InferMapDefun(module, node);
    case NodeKind::kCall: {
      const std::vector<FunctionRef> callees = CalleesOf(node);
      if (callees.empty()) return {};
      return InferCall(module, callees[0], TypesOf(node.inputs));
    }
    default:
      return InferBranches(module, node);
  }
}

void InferOutputs(Module& module, Node& node) {
  const NodeKind kind = KindOf(node);
  if (kind == NodeKind::kPlain) {
    ApplyShapeRule(node, module.producer());
    return;
  }
  const std::vector<TensorType> types = InferFunctional(module, node, kind);
  for (int i = 0; i < types.size() && i < node.num_outputs(); ++i) {
    if (types[i].dtype == node.types[i].dtype) node.types[i] = types[i];
  }
  if (kind == NodeKind::kIf || kind == NodeKind::kCase) {
    ApplyHints(node, "output_shapes", absl::MakeSpan(node.types));
  }
}

// What is fed has the dtype and the static shape of what it replaces, no more.
void ForgetContents(Node& node) {
  for (TensorType& type : node.types) {
    type = WithoutSymbols(std::move(type));
    type.elements = nullptr;
    if (type.dtype == DType::kVariant) type.handle = nullptr;
  }
}

TensorType ListOfItems(const TensorType& item) {
  TensorType element_shape{DType::kInt32};
  if (item.shape.has_rank()) {
    element_shape.shape = Shape::Vector(item.shape.rank());
    Dims sizes = item.shape.dims();
    for (Dim& size : sizes) size = size.value();
    SetElements(element_shape, std::move(sizes));
  }
  return TypeOfHandle({.kind = HandleType::Kind::kList,
                       .item = item,
                       .element_shape = std::move(element_shape)});
}

}  // namespace

void NameUnknowns(Module& module, TensorType& type) {
  if (type.shape.IsFullyKnown()) return;
  ReplaceUnknowns(type, [&](Dim dim) {
    return dim.is_symbol() ? dim : module.NewSymbol();
  });
}

void InferNode(Module& module, Node& node) {
  if (!node.is_parameter()) {
    for (TensorType& type : node.types) type = {type.dtype};
    if (HasKnownArity(node) && HasAllInputs(node)) InferOutputs(module, node);
    ApplyHints(node, "_output_shapes", absl::MakeSpan(node.types));
    if (node.is_named) ForgetContents(node);
  }
  for (TensorType& type : node.types) NameUnknowns(module, type);
}

void InferTypes(Module& module, Graph& graph) {
  for (const Value parameter : graph.parameters) {
    if (graph.origin != nullptr)
      parameter.node()->types[parameter.index()] = DeclaredType(parameter);
  }
  for (Node* node : graph.TopologicalOrder().value_or(std::vector<Node*>()))
    InferNode(module, *node);
}

TensorType DeclaredType(Value parameter) {
  const Node& node = *parameter.node();
  if (node.attrs.Find("dtype") != nullptr &&
      parameter.dtype() == DType::kResource) {
    return TypeOfHandle(
        {HandleType::Kind::kVariable,
         {node.Attr<DType>("dtype"), node.Attr<Shape>("shape")}});
  }
  // The Python package says what its lists hold, which TensorFlow leaves out.
  if (parameter.dtype() == DType::kVariant &&
      node.attrs.Find("_hoist_item_dtype") != nullptr) {
    return ListOfItems({node.Attr<DType>("_hoist_item_dtype"),
                        node.Attr<Shape>("_hoist_item_shape")});
  }
  TensorType type{parameter.dtype()};
  // For a resource, the attr may describe either the handle or the variable.
  if (node.num_outputs() == 1 && type.dtype != DType::kResource) {
    ApplyHints(node, "_output_shapes", {&type, 1});
  }
  return type;
}

std::vector<TensorType> InferCall(Module& module, const FunctionRef& function,
                                  absl::Span<const TensorType> arguments) {
  const absl::StatusOr<const Graph*> body = module.Instantiate(function);
  if (!body.ok() || module.call_depth() >= kMaxCallDepth) return {};
  Module::Facts& facts = module.FactsOf(**body);
  if (facts.being_analyzed) return {};

  CanonicalTypes canonical(arguments);
  std::string key = TypeKey(canonical.types);
  if (!facts.result_types.contains(key) &&
      facts.result_types.size() >= kMaxSpecializations) {
    const bool many_shapes =
        facts.result_types.size() >= 2 * kMaxSpecializations;
    for (TensorType& type : canonical.types) {
      type.elements = nullptr;
      if (many_shapes) type = {type.dtype};
    }
    key = TypeKey(canonical.types);
  }
  if (!facts.result_types.contains(key)) {
    facts.being_analyzed = true;
    ++module.call_depth();
    const absl::StatusOr<Graph> typed =
        Specialize(module, **body, canonical.types);
    --module.call_depth();
    facts.being_analyzed = false;
    facts.result_types[key] =
        typed.ok() ? TypesOf(typed->results) : std::vector<TensorType>();
  }

  // Sizes that arise inside the function may be different in each call.
  absl::flat_hash_map<Dim, Dim> symbols;
  for (int i = 0; i < canonical.original_symbols.size(); ++i) {
    symbols[Dim::Symbol(i)] = canonical.original_symbols[i];
  }
  std::vector<TensorType> results = facts.result_types[key];
  for (TensorType& type : results) {
    ReplaceUnknowns(type, [&](Dim dim) {
      return dim.is_symbol()
                 ? symbols.try_emplace(dim, module.NewSymbol()).first->second
                 : dim;
    });
  }
  return results;
}

std::vector<TensorType> InferCarries(Module& module, const Node& loop) {
  // Each round loses some knowledge, so this ends; the limit is for odd graphs
  // that nest lists ever more deeply.
  const int max_rounds = 16 + 4 * loop.num_inputs();
  std::vector<TensorType> carries = TypesOf(loop.inputs);
  for (int round = 0; round < max_rounds; ++round) {
    ApplyHints(loop, "output_shapes", absl::MakeSpan(carries));
    const std::string before = TypeKey(carries);
    const std::vector<TensorType> next =
        InferCall(module, loop.Attr<FunctionRef>("body"), carries);
    if (next.size() != carries.size()) break;
    for (int i = 0; i < carries.size(); ++i)
      carries[i] = Join(carries[i], next[i]);
    ApplyHints(loop, "output_shapes", absl::MakeSpan(carries));
    if (TypeKey(carries) == before) return carries;
  }
  for (int i = 0; i < carries.size(); ++i)
    carries[i] = {loop.inputs[i].dtype()};
  return carries;
}

}  // namespace hoist
