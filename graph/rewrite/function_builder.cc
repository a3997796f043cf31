#include "hoist/graph/rewrite/function_builder.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/uses.h"
#include "hoist/graph/module/module.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {
namespace {

// Lets TensorFlow turn the node into Switch and Merge nodes, as it does its
// own.
constexpr char kLower[] = "_lower_using_switch_merge";
// Lets XLA know inside the node what it knows outside, such as the number of
// rows. It needs that of every size.
constexpr char kPassConstants[] = "_xla_propagate_compile_time_consts";

bool MayLower(const Builder& b) {
  return b.module().target().compiled != Target::Compiled::kAlways;
}

std::string OpFor(Builder& b, const std::string& op,
                  const std::vector<FunctionRef>& functions) {
  const bool stateful =
      std::ranges::any_of(functions, [&](const FunctionRef& function) {
        return b.module().Op(function.name).is_stateful;
      });
  return stateful ? op : "Stateless" + op;
}

Values Prepend(const Values& front, Values rest) {
  rest.insert(rest.begin(), front.begin(), front.end());
  return rest;
}

Values Drop(int count, const Values& values) {
  return {values.begin() + std::min<ptrdiff_t>(count, std::ssize(values)),
          values.end()};
}

Values BuildBranching(Builder& b, const std::string& op, const Values& inputs,
                      const std::vector<FunctionRef>& branches, AttrMap attrs) {
  if (!b.status().ok()) return {};
  const Values& first = b.module().FindFunction(branches[0].name)->results;
  std::vector<Shape> shapes = ShapesOf(first);
  for (const FunctionRef& branch : branches) {
    const Values& results = b.module().FindFunction(branch.name)->results;
    if (DTypesOf(results) != DTypesOf(first)) {
      b.Fail(absl::InvalidArgumentError("its branches return different types"));
      return {};
    }
    for (int i = 0; i < shapes.size(); ++i)
      shapes[i] = Join(shapes[i], results[i].shape());
  }
  attrs.Set("Tout", DTypesOf(first));
  attrs.Set("output_shapes", shapes);
  attrs.Set(kLower, MayLower(b));
  attrs.Set(kPassConstants, true);
  return b.Op(OpFor(b, op, branches), inputs, std::move(attrs)).outputs();
}

Value Restate(Builder& b, Value x) {
  return b.module().target().has_frail_functions && x.rank() >= 0 &&
                 !IsHandle(x.dtype())
             ? b.Op("EnsureShape", {x}, {{"shape", x.shape()}})
             : x;
}

// Runs `body` on parameters whose shapes the target knows. One that it only
// hands on stays as it came.
Values WithShapes(Builder& b, const Values& parameters, BodyBuilder body) {
  Values restated = parameters;
  for (Value& x : restated) x = Restate(b, x);
  Values results = body(b, restated);
  for (int i = 0; i < parameters.size(); ++i)
    std::ranges::replace(results, restated[i], parameters[i]);
  return results;
}

// tf2onnx also fails on a branch that gives one tensor twice. Chains of
// different lengths keep any pass from making one of two results.
Values KeptApart(Builder& b, Values results) {
  if (!b.module().target().has_frail_functions) return results;
  for (int i = 0; i < results.size(); ++i) {
    for (int j = 0; j < i; ++j) {
      if (results[j].dtype() == results[i].dtype() &&
          results[j].shape().IsCompatibleWith(results[i].shape()))
        results[i] = Restate(b, results[i]);
    }
  }
  return results;
}

// Empty if `b` has failed, or does now.
Graph BuildGraph(Builder& b, const std::string& name,
                 absl::Span<const TensorType> parameters, BodyBuilder body) {
  Graph graph(name);
  if (!b.status().ok()) return graph;
  for (const TensorType& type : parameters)
    InferNode(b.module(), *graph.AddParameter("", type).node());
  Builder inner(b.module(), graph);
  graph.results = body(inner, graph.parameters);
  if (std::ranges::find(graph.results, Value()) != graph.results.end()) {
    inner.Fail(absl::InternalError("a result of a function is null"));
  }
  if (!inner.status().ok()) {
    b.Fail(inner.status());
    return Graph();
  }
  FinishFunction(b.module(), graph);
  return graph;
}

Graph BuildBranch(Builder& b, const std::string& name, const Values& arguments,
                  BodyBuilder body) {
  return BuildGraph(b, name, TypesOf(arguments),
                    [&](Builder& inner, const Values& values) {
                      return KeptApart(inner, WithShapes(inner, values, body));
                    });
}

void DropUnused(Values& arguments, Graph& first, Graph& second) {
  const std::vector<bool> used[] = {Needed(first), Needed(second)};
  for (auto i = std::ssize(arguments) - 1; i >= 0; --i) {
    if (used[0][i] || used[1][i]) continue;
    for (Values* list : {&arguments, &first.parameters, &second.parameters})
      list->erase(list->begin() + i);
  }
  first.Prune();
  second.Prune();
}

Values BuildChainOfIfs(
    Builder& b, const std::string& name, Value index, const Values& arguments,
    int first, int branches,
    absl::FunctionRef<Values(int, Builder&, const Values&)> body) {
  if (first + 1 == branches) return body(first, b, arguments);
  return BuildIf(
      b, name, b.Op("Equal", {index, first}), Prepend({index}, arguments),
      [&](Builder& inner, const Values& values) {
        return body(first, inner, Drop(1, values));
      },
      [&](Builder& inner, const Values& values) {
        return BuildChainOfIfs(inner, name, values[0], Drop(1, values),
                               first + 1, branches, body);
      });
}

}  // namespace

FunctionRef BuildFunction(Builder& b, const std::string& name,
                          absl::Span<const TensorType> parameters,
                          BodyBuilder body) {
  Graph graph = BuildGraph(b, name, parameters, body);
  return b.status().ok() ? AddFunction(b.module(), std::move(graph))
                         : FunctionRef();
}

Values BuildCall(Builder& b, const FunctionRef& function,
                 const Values& arguments) {
  if (!b.status().ok()) return {};
  const bool stateful = b.module().Op(function.name).is_stateful;
  return b
      .Op(stateful ? "StatefulPartitionedCall" : "PartitionedCall", arguments,
          {{"f", function},
           {"Tout", DTypesOf(b.module().FindFunction(function.name)->results)}})
      .outputs();
}

Values BuildIf(Builder& b, const std::string& name, Value predicate,
               const Values& arguments, BodyBuilder then_branch,
               BodyBuilder else_branch) {
  Graph taken = BuildBranch(b, name + "_then", arguments, then_branch);
  Graph other = BuildBranch(b, name + "_else", arguments, else_branch);
  if (!b.status().ok()) return {};
  Values used = arguments;
  DropUnused(used, taken, other);
  const FunctionRef then_function = AddFunction(b.module(), std::move(taken));
  const FunctionRef else_function = AddFunction(b.module(), std::move(other));
  return BuildBranching(
      b, "If", Prepend({predicate}, used), {then_function, else_function},
      {{"then_branch", then_function}, {"else_branch", else_function}});
}

Values BuildCase(Builder& b, const std::string& name, Value index,
                 const Values& arguments, int branches,
                 absl::FunctionRef<Values(int, Builder&, const Values&)> body) {
  if (!b.module().target().Has("Case"))
    return BuildChainOfIfs(b, name, index, arguments, 0, branches, body);
  std::vector<FunctionRef> functions(branches);
  for (int i = 0; i < branches; ++i) {
    functions[i] =
        BuildFunction(b, absl::StrCat(name, "_branch", i), TypesOf(arguments),
                      [&](Builder& inner, const Values& values) {
                        return body(i, inner, values);
                      });
  }
  return BuildBranching(b, "Case", Prepend({index}, arguments), functions,
                        {{"branches", functions}});
}

Values BuildWhile(Builder& b, const std::string& name, const Values& initial,
                  absl::Span<const TensorType> types,
                  absl::FunctionRef<Value(Builder&, const Values&)> condition,
                  BodyBuilder body) {
  // The gradient takes the first two carries for a counter and a limit on it.
  constexpr int kHidden = 2;
  std::vector<TensorType> carries(kHidden, {DType::kInt32, Shape::Scalar()});
  carries.insert(carries.end(), types.begin(), types.end());
  const FunctionRef cond_function = BuildFunction(
      b, name + "_cond", carries, [&](Builder& inner, const Values& values) {
        return Values{condition(inner, Drop(kHidden, values))};
      });
  const FunctionRef body_function = BuildFunction(
      b, name + "_body", carries, [&](Builder& inner, const Values& values) {
        const Values own = WithShapes(inner, Drop(kHidden, values), body);
        Values next = Prepend({inner.Add(values[0], 1), values[1]}, own);
        if (DTypesOf(next) != DTypesOf(values))
          inner.Fail(absl::InvalidArgumentError("its carries change type"));
        // Grappler writes such a body anew, and without the shapes.
        if (inner.module().target().has_frail_functions &&
            std::ranges::any_of(inner.graph().nodes(), [](const Node* node) {
              return KindOf(*node) == NodeKind::kIf;
            }))
          inner.Fail(inner.module().target().Refusal(
              "may not take a loop that has a branch in it"));
        return next;
      });
  std::vector<Shape> shapes(carries.size());
  std::ranges::transform(carries, shapes.begin(), &TensorType::shape);
  const Value loop = b.Op(OpFor(b, "While", {cond_function, body_function}),
                          Prepend({b.Constant(0), b.Constant(-1)}, initial),
                          {{"cond", cond_function},
                           {"body", body_function},
                           {"output_shapes", shapes},
                           {kLower, MayLower(b)},
                           {kPassConstants, true}});
  return Drop(kHidden, loop.outputs());
}

bool IsBuilt(const Node& loop) { return loop.attrs.Get<bool>(kPassConstants); }

void Disown(Node& loop) { loop.attrs.Erase(kPassConstants); }

}  // namespace hoist
