#include "hoist/vectorization/algebra/optionals.h"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "hoist/graph/analysis/inference.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/ir/type_lattice.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"

namespace hoist {
namespace {

constexpr std::string_view kBranches[] = {"then_branch", "else_branch"};

// The outputs that hold a value in both branches, and no one shape.
std::vector<int> SharedOptionals(const Node& node) {
  std::vector<int> shared;
  for (int i = 0; i < node.num_outputs(); ++i) {
    const HandleType* optional = OptionalOf(node.types[i]);
    if (optional != nullptr && optional->length == 1 &&
        !optional->item.shape.IsFullyKnown())
      shared.push_back(i);
  }
  return shared;
}

// A function that runs the branch between `before` and `after`.
FunctionRef Wrap(Builder& b, const Node& node, std::string_view branch,
                 absl::Span<const Value> inputs, BodyBuilder before,
                 BodyBuilder after) {
  const auto body = b.module().Instantiate(node.Attr<FunctionRef>(branch));
  if (!body.ok()) {
    b.Fail(body.status());
    return {};
  }
  return BuildFunction(
      b, (*body)->name, TypesOf(inputs.subspan(1)),
      [&](Builder& inner, const Values& parameters) {
        return after(inner,
                     Inline(inner, **body, before(inner, parameters)).results);
      });
}

Values AsTheyAre(Builder&, const Values& values) { return values; }

// The second branch returns `output` as a further one.
Value AddOutput(Builder& b, Node& node, int output) {
  const auto none = [](Builder& inner) { return inner.Op("OptionalNone", {}); };
  const FunctionRef first = Wrap(b, node, kBranches[0], node.inputs, AsTheyAre,
                                 [&](Builder& inner, Values results) {
                                   results.push_back(none(inner));
                                   return results;
                                 });
  const FunctionRef second =
      Wrap(b, node, kBranches[1], node.inputs, AsTheyAre,
           [&](Builder& inner, Values results) {
             results.push_back(std::exchange(results[output], none(inner)));
             return results;
           });
  if (!b.status().ok()) return {};
  node.types.push_back(node.types[output]);
  node.attrs.Set(kBranches[0], first);
  node.attrs.Set(kBranches[1], second);
  node.attrs.Set("Tout", DTypesOf(node.output(0).outputs()));
  node.attrs.Set("output_shapes", std::vector<Shape>(node.num_outputs()));
  node.attrs.Erase("_output_shapes");
  InferNode(b.module(), node);
  return node.output(node.num_outputs() - 1);
}

// The second branch takes `own` in the place of `shared`.
void AddInput(Builder& b, Node& node, Value shared, Value own) {
  node.inputs.push_back(own);
  for (const std::string_view branch : kBranches) {
    const auto choose = [&](Builder&, Values parameters) {
      for (int i = 0; i < parameters.size() && branch == kBranches[1]; ++i) {
        if (SkipIdentities(node.inputs[i + 1]) == shared)
          parameters[i] = parameters.back();
      }
      parameters.pop_back();
      return parameters;
    };
    node.attrs.Set(branch,
                   Wrap(b, node, branch, node.inputs, choose, AsTheyAre));
  }
  node.attrs.Set("Tin", DTypesOf(absl::MakeSpan(node.inputs).subspan(1)));
}

// Those of `optional`, if they all take the branch that its node has taken.
std::vector<Node*> UsersInSameBranch(const Graph& body, Value optional) {
  const auto is_it = [&](Value x) { return SkipIdentities(x) == optional; };
  if (std::ranges::any_of(body.results, is_it)) return {};
  std::vector<Node*> users;
  for (Node* user : body.nodes()) {
    if (user->Is("Identity") || std::ranges::none_of(user->inputs, is_it))
      continue;
    if (KindOf(*user) != NodeKind::kIf ||
        SkipIdentities(user->inputs[0]) !=
            SkipIdentities(optional.node()->inputs[0]))
      return {};
    users.push_back(user);
  }
  return users;
}

}  // namespace

absl::StatusOr<bool> SeparateOptionals(Module& module, Graph& body) {
  bool changed = false;
  Builder b(module, body);
  for (Node* node : body.nodes()) {
    if (KindOf(*node) != NodeKind::kIf) continue;
    for (const int i : SharedOptionals(*node)) {
      const std::vector<Node*> users = UsersInSameBranch(body, node->output(i));
      if (users.empty()) continue;
      const Value own = AddOutput(b, *node, i);
      HOIST_RETURN_IF_ERROR(b.status());
      for (Node* user : users) AddInput(b, *user, node->output(i), own);
      changed = true;
    }
  }
  HOIST_RETURN_IF_ERROR(b.status());
  return changed;
}

}  // namespace hoist
