// Takes out of the loops that Hoist wrote what need not be in them. Each carry
// costs TensorFlow four ops in every iteration.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "hoist/graph/analysis/effects.h"
#include "hoist/graph/analysis/specialize.h"
#include "hoist/graph/ir/graph.h"
#include "hoist/graph/ir/status_macros.h"
#include "hoist/graph/module/forwarding.h"
#include "hoist/graph/ops/control_flow.h"
#include "hoist/graph/ops/traits.h"
#include "hoist/graph/rewrite/builder.h"
#include "hoist/graph/rewrite/function_builder.h"
#include "hoist/graph/rewrite/inliner.h"
#include "hoist/graph/rewrite/patterns.h"
#include "hoist/graph/rewrite/replacements.h"
#include "hoist/graph/rewrite/reshapes.h"
#include "hoist/graph/rewrite/rewriter.h"
#include "hoist/optimizer/passes/cleanup/passes.h"
#include "hoist/vectorization/conversion/row_loop.h"

namespace hoist {
namespace {

// BuildWhile() adds a counter and a limit of its own.
constexpr int kFirstCarry = 2;

// A While, as copies of its functions that can be edited.
struct Loop {
  Graph cond;
  Graph body;
  // The carries that something needs.
  std::vector<int> kept;
  // From the parameters of the body to what is the same in every iteration.
  Graph invariants;
};

std::vector<int> NeededCarries(const Loop& loop,
                               const std::vector<bool>& used) {
  std::vector<Node*> roots = {loop.cond.results[0].node()};
  for (const ControlOutput& output : loop.cond.control_outputs)
    roots.push_back(output.node);
  const std::vector<bool> tested =
      loop.cond.Ancestors(std::exchange(roots, {}));

  const Graph& body = loop.body;
  std::vector<Node*> next_values(body.size());
  for (int i = 0; i < body.parameters.size(); ++i) {
    Node* carry = body.parameters[i].node();
    next_values[carry->id] = body.results[i].node();
    if ((i < used.size() && used[i]) ||
        tested[loop.cond.parameters[i].node()->id])
      roots.push_back(carry);
  }
  for (const ControlOutput& output : body.control_outputs)
    roots.push_back(output.node);
  std::vector<bool> reached(body.size());
  while (!roots.empty()) {
    const Node& node = *roots.back();
    roots.pop_back();
    if (reached[node.id]) continue;
    reached[node.id] = true;
    if (node.is_parameter()) roots.push_back(next_values[node.id]);
    node.ForEachPredecessor([&](Node* before) { roots.push_back(before); });
  }
  std::vector<int> kept;
  for (int i = 0; i < body.parameters.size(); ++i) {
    if (reached[body.parameters[i].node()->id]) kept.push_back(i);
  }
  return kept;
}

// Whether computing it again costs more than carrying it.
bool IsHeavy(const Node& node) {
  const TensorType& type = node.types[0];
  return !node.inputs.empty() && !type.elements && type.shape.rank() != 0 &&
         !IsHandle(type.dtype) && !IsReshape(node) && !node.Is("Identity") &&
         !TraitsOf(node).Has(OpRole::kFills);
}

// Moves them to `loop.invariants`. The body gets each as one more carry.
absl::Status ExtractInvariants(Module& module, Loop& loop) {
  Graph& body = loop.body;
  const int size = body.size();
  std::vector<bool> is_invariant(size);
  for (const Node* node : body.nodes()) {
    bool invariant = node->is_parameter()
                         ? ParameterOf(body.results[node->id]) == node->id
                         : node->control_inputs.empty() &&
                               !node->types.empty() &&
                               EffectsOf(module, *node).is_pure();
    node->ForEachPredecessor(
        [&](const Node* before) { invariant &= is_invariant[before->id]; });
    is_invariant[node->id] = invariant;
  }

  Values moved;
  absl::flat_hash_map<Value, Value> carries;
  std::vector<Value*> edges;
  for (Node* node : body.nodes()) {
    if (is_invariant[node->id] && !IsReshape(*node)) continue;
    for (Value& input : node->inputs) {
      if (!is_invariant[input.node()->id] || !IsHeavy(*input.node()) ||
          IsHandle(input.dtype()))
        continue;
      edges.push_back(&input);
      if (carries.emplace(input, Value()).second) moved.push_back(input);
    }
  }
  if (moved.empty()) return absl::OkStatus();

  std::swap(body.results, moved);
  absl::StatusOr<Graph> copy =
      Specialize(module, body, TypesOf(body.parameters));
  std::swap(body.results, moved);
  HOIST_ASSIGN_OR_RETURN(loop.invariants, std::move(copy));
  loop.invariants.control_outputs.clear();
  loop.invariants.Prune();

  for (const Value value : moved) {
    body.results.push_back(carries[value] =
                               body.AddParameter("", value.type()));
    loop.cond.AddParameter("", value.type());
  }
  for (Value* edge : edges) *edge = carries[*edge];
  return absl::OkStatus();
}

template <typename T>
std::vector<T> Pick(const std::vector<T>& all,
                    const std::vector<int>& positions) {
  std::vector<T> picked;
  picked.reserve(positions.size());
  for (const int position : positions) picked.push_back(all[position]);
  return picked;
}

Values Call(Builder& b, const Graph& function, const Values& arguments) {
  const Inlined inlined = Inline(b, function, arguments);
  for (Node* node : inlined.control_outputs)
    b.graph().control_outputs.push_back({"", node});
  return inlined.results;
}

// Returns the last values of those carries of `old` that are kept.
Values Emit(Builder& b, Loop& loop, const Node& old) {
  std::vector<int> own = loop.kept;
  std::erase_if(own, [&](int carry) { return carry >= old.num_inputs(); });
  loop.cond.parameters = Pick(loop.cond.parameters, loop.kept);
  loop.body.parameters = Pick(loop.body.parameters, loop.kept);
  loop.body.results = Pick(loop.body.results, loop.kept);
  loop.cond.Prune();
  loop.body.Prune();

  const auto run = [&](Builder& outer, Values initial) {
    if (own != loop.kept) {
      for (const Value invariant : Call(outer, loop.invariants, initial))
        initial.push_back(invariant);
    }
    Values last = BuildWhile(
        outer,
        absl::StrCat(absl::StripSuffix(loop.body.name, "_body"), "_tight"),
        Pick(initial, loop.kept), TypesOf(loop.body.parameters),
        [&](Builder& inner, const Values& carries) {
          return Call(inner, loop.cond, carries)[0];
        },
        [&](Builder& inner, const Values& carries) {
          return Call(inner, loop.body, carries);
        });
    if (const AttrValue* limit = old.attrs.Find("parallel_iterations");
        limit != nullptr && !last.empty())
      last[0].node()->attrs.Set("parallel_iterations", *limit);
    last.resize(own.size());
    return last;
  };
  const Values inputs(old.inputs.begin(), old.inputs.end());
  if (own == loop.kept) return run(b, inputs);

  // What moved out may fail, or spoil a gradient, if the loop would not have
  // run.
  const Graph& cond =
      *b.module().FindFunction(old.Attr<FunctionRef>("cond").name);
  const Value starts = Call(b, cond, inputs)[0];
  if (starts.type().Int() == 1) return run(b, inputs);
  return BuildIf(
      b, loop.body.name, starts, inputs, run,
      [&](Builder&, const Values& initial) { return Pick(initial, own); });
}

// For each output of `node` what replaces it, or nothing if it stays.
absl::StatusOr<Values> Tighten(Builder& b, const Node& node,
                               const std::vector<bool>& used) {
  Module& module = b.module();
  Loop loop;
  for (const auto& [attr, copy] :
       {std::pair("cond", &loop.cond), {"body", &loop.body}}) {
    HOIST_ASSIGN_OR_RETURN(const Graph* function,
                           module.Instantiate(node.Attr<FunctionRef>(attr)));
    if (function->origin != nullptr) return Values();
    HOIST_ASSIGN_OR_RETURN(*copy, Specialize(module, *function, node.types));
    copy->Prune();
  }
  // That puts the loop into an If, out of which an exporter gets no list.
  if (EffectsOf(module, loop.cond).is_pure() && !module.target().is_exporter())
    HOIST_RETURN_IF_ERROR(ExtractInvariants(module, loop));
  loop.kept = NeededCarries(loop, used);
  if (loop.kept.empty() || loop.kept.front() < kFirstCarry ||
      loop.kept.front() >= used.size())
    return Values();
  if (loop.kept.size() + kFirstCarry == used.size() &&
      loop.kept.back() < used.size())
    return Values();

  const Values last = Emit(b, loop, node);
  HOIST_RETURN_IF_ERROR(b.status());
  Values replacements(used.size());
  for (int i = 0; i < last.size(); ++i) replacements[loop.kept[i]] = last[i];
  return replacements;
}

bool ReplaceLoop(Module& module, Graph& graph, Node& loop,
                 const std::vector<bool>& used, Replacements& replacements) {
  Rewriter rewriter(module, graph, loop);
  const Values outputs = Tighten(rewriter, loop, used).value_or(Values());
  if (outputs.empty()) return false;
  Node& successor = *rewriter.added().back();
  successor.control_inputs = loop.control_inputs;
  for (int i = 0; i < outputs.size(); ++i) {
    if (outputs[i]) successor.types[outputs[i].index()] = loop.types[i];
  }
  return rewriter.Replace(successor, outputs, replacements).ok();
}

bool TightenIn(const PassContext& context, Graph& graph) {
  absl::flat_hash_map<const Node*, std::vector<bool>> used;
  std::vector<Node*> loops;
  for (Node* node : graph.nodes()) {
    if (!node->generated || KindOf(*node) != NodeKind::kWhile ||
        PurposeOf(*node) != LoopPurpose::kNone)
      continue;
    loops.push_back(node);
    used[node].resize(node->num_outputs());
  }
  if (loops.empty() || HasFrames(graph)) return false;
  const auto use = [&](Value value) {
    if (const auto loop = used.find(value.node()); loop != used.end())
      loop->second[value.index()] = true;
  };
  for (const Node* node : graph.nodes())
    std::ranges::for_each(node->inputs, use);
  std::ranges::for_each(graph.results, use);

  Replacements replacements;
  std::vector<Node*> replaced;
  for (Node* loop : loops) {
    if (ReplaceLoop(context.module, graph, *loop, used[loop], replacements))
      replaced.push_back(loop);
  }
  if (replaced.empty()) return false;
  for (Node* node : graph.nodes()) replacements.Redirect(*node);
  replacements.RedirectOutputs(graph);
  // A loop with effects would stay even with nothing to consume it.
  for (Node* loop : replaced) Forward(context.module, *loop, {}, {});
  PruneGenerated(context.module, graph);
  return true;
}

}  // namespace

absl::StatusOr<bool> TightenLoops(PassContext& context) {
  return OnRewrittenGraphs(
      context.module, [&](Graph& graph) { return TightenIn(context, graph); });
}

}  // namespace hoist
