#include "hoist/graph/analysis/specialize.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"

namespace hoist {
namespace {

// Larger functions stay calls, since nested calls can multiply without bound.
constexpr int kMaxInlinedNodes = 500;

// The shapes that were recorded while tracing hold for the arguments that the
// function was traced with, and need not hold for others.
bool WasTracedFor(const Graph& function, absl::Span<const Value> arguments) {
  return std::ranges::equal(
      arguments, function.parameters, [](Value argument, Value parameter) {
        return IsHandle(argument.dtype()) ||
               argument.shape().Refines(DeclaredType(parameter).shape);
      });
}

void DropShapeHints(Node& node) {
  node.attrs.Erase("_output_shapes");
  if (const NodeKind kind = KindOf(node); kind == NodeKind::kWhile ||
                                          kind == NodeKind::kIf ||
                                          kind == NodeKind::kCase) {
    node.attrs.Set("output_shapes", std::vector<Shape>(node.num_outputs()));
  }
}

Node Clone(const Node& source, absl::Span<const Value> inputs) {
  Node copy{.name = source.name,
            .op = source.op,
            .inputs = {inputs.begin(), inputs.end()},
            .attrs = source.attrs,
            .device = source.device,
            .output_spellings = source.output_spellings,
            .origin = source.origin,
            .generated = true};
  for (const TensorType& type : source.types)
    copy.types.push_back({type.dtype});
  // Colocation goes by the names in the graph that the node comes from.
  copy.attrs.Erase("_class");
  return copy;
}

// The body that can stand in for `node`, or null.
const Graph* InlinableCallee(Module& module, const Node& node) {
  if (KindOf(node) != NodeKind::kCall || HasGradientOverride(node))
    return nullptr;
  const std::vector<FunctionRef> callees = CalleesOf(node);
  if (callees.empty() || module.HasCustomGradient(callees[0].name))
    return nullptr;
  const Graph* body = module.Instantiate(callees[0]).value_or(nullptr);
  if (body == nullptr || EffectsOf(module, node).recurses) return nullptr;
  const bool pinned = body->attrs.Get<bool>("_noinline") ||
                      body->has_named_nodes || MustCompile(node, *body) ||
                      ImplementsInterface(*body);
  return pinned || body->results.size() != node.num_outputs() ? nullptr : body;
}

// Takes the nodes that inlining `function` would add off `budget`, until it is
// spent.
void SpendOnInlining(Module& module, const Graph& function, int& budget) {
  budget -= function.size() + 1;
  for (const Node* node : function.nodes()) {
    if (budget < 0) return;
    if (const Graph* callee = InlinableCallee(module, *node))
      SpendOnInlining(module, *callee, budget);
  }
}

class Inliner {
 public:
  Inliner(Module& module, Graph& graph, bool flatten)
      : module_(module), graph_(graph), flatten_(flatten) {}

  // No copied node runs before `controls` have.
  absl::StatusOr<Inlined> Inline(const Graph& function,
                                 absl::Span<const Value> arguments,
                                 std::string_view scope,
                                 const std::vector<Node*>& controls) {
    if (DTypesOf(arguments) != DTypesOf(function.parameters)) {
      return absl::InvalidArgumentError(
          absl::StrCat("the arguments do not match the parameters of '",
                       function.name, "'"));
    }
    HOIST_ASSIGN_OR_RETURN(const std::vector<Node*> order,
                           function.TopologicalOrder());
    const bool keep_hints = WasTracedFor(function, arguments);
    std::vector<Node*> copies(function.size());
    // A parameter node may stand for a list of arguments.
    std::vector<int> first_argument(function.size(), -1);
    for (int i = std::ssize(arguments) - 1; i >= 0; --i) {
      first_argument[function.parameters[i].node()->id] = i;
      copies[function.parameters[i].node()->id] = arguments[i].node();
    }
    // The results of the calls that were inlined in turn.
    std::vector<std::vector<Value>> expanded(flatten_ ? function.size() : 0);
    const auto translate = [&](Value value) {
      const int id = value.node()->id;
      if (first_argument[id] >= 0)
        return arguments[first_argument[id] + value.index()];
      return flatten_ && !expanded[id].empty()
                 ? expanded[id][value.index()]
                 : copies[id]->output(value.index());
    };

    Inlined inlined;
    std::vector<Value> inputs;
    for (const Node* node : order) {
      if (node->is_parameter()) continue;
      if (node->Is("NextIteration") || node->Is("RefNextIteration") ||
          node->Is("Switch") || node->Is("Merge")) {
        return absl::UnimplementedError(
            absl::StrCat("'", function.name, "' has version 1 control flow"));
      }
      inputs.resize(node->inputs.size());
      std::ranges::transform(node->inputs, inputs.begin(), translate);
      Node copy = Clone(*node, inputs);
      if (!scope.empty()) copy.name = absl::StrCat(scope, "/", copy.name);
      for (const Node* control : node->control_inputs) {
        if (copies[control->id] != nullptr)
          copy.control_inputs.push_back(copies[control->id]);
      }
      if (std::ranges::all_of(node->inputs, [](Value input) {
            return input.node()->is_parameter();
          })) {
        copy.control_inputs.insert(copy.control_inputs.end(), controls.begin(),
                                   controls.end());
      }
      if (!keep_hints) DropShapeHints(copy);

      if (const Graph* callee = flatten_ ? SmallCallee(copy) : nullptr) {
        HOIST_ASSIGN_OR_RETURN(copies[node->id],
                               Expand(copy, *callee, expanded[node->id]));
      } else {
        copies[node->id] = Add(std::move(copy), *node);
      }
      if (EffectsOf(module_, *node).must_run())
        inlined.control_outputs.push_back(copies[node->id]);
    }
    for (const Value result : function.results)
      inlined.results.push_back(translate(result));
    for (const ControlOutput& output : function.control_outputs) {
      if (EffectsOf(module_, *output.node).must_run() ||
          copies[output.node->id] == nullptr)
        continue;
      inlined.control_outputs.push_back(copies[output.node->id]);
    }
    return inlined;
  }

  Node* Add(Node copy, const Node& source) {
    InferNode(module_, copy);
    // A converter may have known more of its results than inference does.
    for (int i = 0;
         source.generated && source.origin == nullptr && i < copy.num_outputs();
         ++i) {
      const Shape& known = source.types[i].shape;
      if (!copy.types[i].shape.Refines(known)) {
        copy.types[i].shape =
            Merge(copy.types[i].shape, WithoutSymbols({.shape = known}).shape);
        NameUnknowns(module_, copy.types[i]);
      }
    }
    return graph_.Add(std::move(copy));
  }

 private:
  const Graph* SmallCallee(const Node& node) {
    const Graph* callee = InlinableCallee(module_, node);
    int budget = kMaxInlinedNodes;
    if (callee != nullptr) SpendOnInlining(module_, *callee, budget);
    return budget >= 0 ? callee : nullptr;
  }

  // Returns a node that stands for the whole call in control edges.
  absl::StatusOr<Node*> Expand(const Node& call, const Graph& callee,
                               std::vector<Value>& results) {
    const int first = graph_.size();
    HOIST_ASSIGN_OR_RETURN(Inlined body, Inline(callee, call.inputs, call.name,
                                                call.control_inputs));
    for (Node* node : graph_.nodes().subspan(first)) {
      if (node->device.empty()) node->device = call.device;
    }
    // What uses a result of the call comes after all of the call's effects.
    std::vector<Node*> done = body.control_outputs;
    done.insert(done.end(), call.control_inputs.begin(),
                call.control_inputs.end());
    for (const Value result : body.results) {
      results.push_back(
          done.empty() ? result
                       : AddIdentity(module_, graph_, call.name, result, done));
    }
    for (const Value result : results) done.push_back(result.node());
    return AddNoOp(module_, graph_, call.name, std::move(done));
  }

  Module& module_;
  Graph& graph_;
  bool flatten_;
};

absl::StatusOr<Graph> CopyFunction(Module& module, const Graph& function,
                                   absl::Span<const TensorType> arguments,
                                   bool flatten) {
  Graph copy(function.name);
  for (int i = 0; i < arguments.size(); ++i) {
    const bool declared = i < function.parameters.size();
    const Value parameter = copy.AddParameter(
        declared ? function.parameters[i].node()->name : "", arguments[i]);
    if (declared && arguments[i].dtype == DType::kResource &&
        !arguments[i].handle) {
      parameter.node()->types[0].handle =
          DeclaredType(function.parameters[i]).handle;
    }
    InferNode(module, *parameter.node());
  }
  HOIST_ASSIGN_OR_RETURN(
      Inlined body,
      Inliner(module, copy, flatten).Inline(function, copy.parameters, "", {}));
  copy.results = std::move(body.results);
  for (Node* node : body.control_outputs)
    copy.control_outputs.push_back({"", node});
  return copy;
}

}  // namespace

Node* CopyNode(Module& module, Graph& graph, const Node& source,
               absl::Span<const Value> inputs) {
  return Inliner(module, graph, /*flatten=*/false)
      .Add(Clone(source, inputs), source);
}

absl::StatusOr<Inlined> CopyBody(Module& module, Graph& graph,
                                 const Graph& function,
                                 absl::Span<const Value> arguments,
                                 std::string_view scope) {
  return Inliner(module, graph, /*flatten=*/false)
      .Inline(function, arguments, scope, {});
}

absl::StatusOr<Graph> Specialize(Module& module, const Graph& function,
                                 absl::Span<const TensorType> arguments) {
  return CopyFunction(module, function, arguments, /*flatten=*/false);
}

absl::StatusOr<Graph> SpecializeAndFlatten(
    Module& module, const Graph& function,
    absl::Span<const TensorType> arguments) {
  HOIST_ASSIGN_OR_RETURN(
      Graph copy, CopyFunction(module, function, arguments, /*flatten=*/true));
  copy.Prune();
  return copy;
}

std::vector<Graph> SpecializeBranches(Module& module, const Node& node) {
  std::vector<Graph> branches;
  for (const FunctionRef& callee : CalleesOf(node)) {
    const Graph* function = module.Instantiate(callee).value_or(nullptr);
    if (function == nullptr || node.inputs.empty()) return {};
    absl::StatusOr<Graph> branch = SpecializeAndFlatten(
        module, *function,
        TypesOf(absl::MakeConstSpan(node.inputs).subspan(1)));
    if (!branch.ok() || branch->results.size() != node.num_outputs()) return {};
    branches.push_back(*std::move(branch));
  }
  return branches;
}

absl::StatusOr<Graph> SpecializeCallee(Module& module, const Node& loop,
                                       std::string_view attr) {
  HOIST_ASSIGN_OR_RETURN(const Graph* function,
                         module.Instantiate(loop.Attr<FunctionRef>(attr)));
  return SpecializeAndFlatten(module, *function, loop.types);
}

int ParameterOf(Value value) {
  const Node& source = *SkipIdentities(value).node();
  return source.is_parameter() ? source.id : -1;
}

}  // namespace hoist
